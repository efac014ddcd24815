-- The facts: all that is kept of the sources. See facts.py for the tables.

create table fact_entities as
select
    row::uinteger as row,
    coalesce(user_id, qid) as id,
    title,
    on_wikipedia,
    coalesce(stated.kind, kinds.kind)::utinyint as kind,
    (
        case
            when user_id is null then kinds.traits
            -- Users list names, whatever their case.
            when stated.kind is null then IS_USERS() | kinds.traits & ~IS_CONCEPT()
            when stated.kind = kinds.kind then IS_USERS() | kinds.traits & ~KIND_GUESSED()
            else IS_USERS() | if(stated.kind = CONCEPT(), IS_CONCEPT(), 0)
        end
        | if(abs(latitude) <= 90 and abs(longitude) <= 180, HAS_COORDINATES(), 0)
        | if(on_wikipedia and title in (select title from openings), HAS_TEXT(), 0)
    )::uinteger as traits,
    inlinks::uinteger as inlinks,
    tables::uinteger as tables,
    languages::uinteger as languages,
    if(abs(latitude) <= 90 and abs(longitude) <= 180, (latitude + 90) * COORDINATE_SCALE(), 0)::uinteger as latitude,
    if(abs(latitude) <= 90 and abs(longitude) <= 180, (longitude + 180) * COORDINATE_SCALE(), 0)::uinteger as longitude
from entities
join kinds using (row)
left join kind_names stated on stated.name = entities.kind;

update fact_entities set kind = UNKNOWN() where kind = CONCEPT() and not has(traits, IS_CONCEPT());

create view fact_names as
select row::uinteger as row, nullif(text, title) as text, anchors, flags
from observed_names join entities using (row);

create view fact_links as
with links as (
    select distinct greatest(source.row, target.row)::uinteger as row, least(source.row, target.row)::uinteger as value
    from page_links
    join entities source on source.page = page_links.source
    join entities target on target.page = page_links.target
)
from links
qualify row_number() over (partition by row order by value) <= MAX_LINKS();

-- A table or a topic that one entity has alone relates it to nothing.
create table fact_tables as
with
kept as (from table_rows qualify row_number() over (partition by row order by table_id) <= MAX_TABLES()),
shared as (
    select table_id, row_number() over (order by table_id) - 1 as value
    from kept group by table_id having count(*) > 1
)
select row::uinteger as row, value::uinteger as value from kept join shared using (table_id);

create table entity_topics as
select distinct row, lower(topic) as topic
from (select row, unnest(list_concat(categories, types, topics)) as topic from entities)
where not regexp_matches(
    topic,
    '^(human|organization|Living people)$|\d (births|deaths)$|[Aa]ttribution|^(All |Articles |Pages |CS1 |Use |Instances of )|Wiki[pdm]'
);

-- A page is its own topic for those that name it under "See also" or "Main".
insert into entity_topics
select row, lower(title) from entities
where title in (select unnest(topics) from entities)
except from entity_topics;

create view fact_topics as
with shared as (
    select topic, row_number() over (order by count(*) desc, topic) - 1 as value
    from entity_topics group by topic having count(*) > 1
)
select row::uinteger as row, value::uinteger as value
from entity_topics join shared using (topic)
qualify row_number() over (partition by row order by value) <= MAX_TOPICS();

create table entity_words as
select row, word, sum(count)::int as count
from (
    select row, unnest(words) as word, unnest(counts) as count from staged_texts join title_rows using (title)
    union all
    select row, unnest(words), unnest(counts) from summaries
)
group by row, word;

create table word_pages as
select word, count(*)::uinteger as pages from entity_words group by word;

-- In a large knowledge base, the rarest words take much room and are hardly ever met again.
delete from word_pages where pages < 3 and (select count(*) from entities where user_id is null) > 100000;

create table fact_words as
select (row_number() over (order by pages desc, word) - 1)::uinteger as id, word, pages from word_pages;

-- Terms are chosen with their IDF capped, since news names a trade or a state more often than a relative.
create view fact_terms as
select row::uinteger as row, id as value, least(count, 4)::utinyint as count
from entity_words join fact_words using (word)
qualify row_number() over (
    partition by row
    order by (1 + ln(count)) * least(ln(2 * (select count(*) from entities) / pages), 7.5) desc, id
) <= case when row < 30000 then 28 when row < 150000 then 20 else 14 end;
