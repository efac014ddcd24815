-- A page that came with no page id may be a redirect or a disambiguation page that its source took for an
-- article. The sign is a stub: a title with nothing but links to it, beside a better-attested namesake.

create table suspects as
with judged as (
    select
        page, title, aliases, languages, description,
        coalesce(inlinks, 0) + tables as mentions,
        qid is null and description is null and coalesce(len(types), 0) + coalesce(len(categories), 0) = 0
            and title not in (select title from openings) and title not in (select source from staged_links)
            as is_stub,
        popularity(coalesce(inlinks, 0), tables, languages) as popularity
    from all_pages
    where unverified and not disambiguation
)
-- A page is only ever merged into one of higher standing, so merges cannot loop.
select *, row_number() over (order by not is_stub, popularity, page) as standing from judged;

-- "Georgia", with hardly a link, beside "Georgia (country)" and "Georgia (U.S. state)".
create table false_articles as
select stub.page
from suspects stub
join suspects meaning on split_part(unqualified(meaning.title), ', ', 1) = stub.title and meaning.page <> stub.page
where stub.is_stub
group by stub.page, stub.mentions
having count(*) >= 2 and 8 * stub.mentions < max(meaning.mentions);

update all_pages set disambiguation = true where page in (from false_articles);
delete from suspects where page in (from false_articles);

create macro word_bag(title) as array_to_string(list_sort(list_filter(
    string_split(regexp_replace(
        regexp_replace(regexp_replace(title, '\bU\.?S\.?A?([ )]|$)', 'United States\1'), '\bUK\b', 'United Kingdom'),
        '[(),]', '', 'g'), ' '),
    lambda word: word not in ('of', 'the'))), ' ');

create table spellings as
select page, name_key(title) as spelling from suspects where length(title) > 5
union all
select page, hash(word_bag(title))
from suspects
where regexp_matches(title, '\b(United States|United Kingdom|U\.?S\.?A?|UK)\b') or suffix(title, ')');

create table twins as
with pairs as (
    -- A stub that is listed as a redirect.
    select stub.page, main.page as main, 1 as doubt
    from staged_redirects redirect
    join suspects stub on lower(stub.title) = lower(redirect.title)
    join suspects main on main.title = redirect.target
    where redirect.title in (stub.title, lower(stub.title)) and stub.is_stub
    union all
    -- A page that was renamed, and whose old title is still the target of its new one.
    select old.page, main.page, 1
    from staged_redirects redirect
    join suspects main on lower(main.title) = lower(redirect.title)
    join suspects old on old.title = redirect.target
    where old.is_stub and jaro_winkler_similarity(lower(old.title), lower(main.title)) > 0.85
    union all
    -- "Dutch (language)" and "Dutch language". "U.S. Green Party" and "Green Party (United States)".
    select stub.page, main.page, 2
    from spellings one
    join spellings other on other.spelling = one.spelling and other.page <> one.page
    join suspects stub on stub.page = one.page
    join suspects main on main.page = other.page
    where stub.is_stub and stub.languages = 0 and (not main.is_stub or main.languages > 0)
    union all
    -- A stub whose title is another page's alias. One word is too little to go on, unless it is an acronym.
    select stub.page, main.page, 3
    from (select page, popularity, title, unnest(aliases) as alias from suspects) main
    join suspects stub on stub.title = main.alias
    where stub.is_stub and unqualified(main.title) <> stub.title
        and (contains(stub.title, ' ') or stub.title = upper(stub.title) and length(stub.title) > 1)
        and (stub.languages = 0 or contains(stub.title, ' ') and main.popularity > stub.popularity)
        and (contains(stub.title, ' ') or main.popularity > stub.popularity)
    union all
    -- "Chicago, Illinois", when what is known of "Chicago" names Illinois.
    select stub.page, main.page, 4
    from suspects stub
    join suspects main on main.title = split_part(stub.title, ', ', 1) and main.page <> stub.page
    left join openings on openings.title = main.title
    where stub.is_stub and stub.languages = 0 and main.popularity > stub.popularity
        and contains(concat(main.description, ' ', opening[:200]), split_part(stub.title, ', ', -1))
)
select stub.title, arg_min(main.title, (doubt, -main.standing)) as target
from pairs
join suspects stub on stub.page = pairs.page
join suspects main on main.page = pairs.main
where main.standing > stub.standing
group by stub.title;

drop table suspects;
drop table spellings;
