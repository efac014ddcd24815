-- One set of facts, added_*, over another, base_*. New entities, words, topics and tables are numbered
-- after the base's.

create table matches as
with known as (
    select id, row, 0 as rank from base_entities where id is not null
    union all
    select 'enwiki:' || title, row, 1 from base_entities where on_wikipedia
    union all
    select 'enwiki:' || text, row, 2 from base_names where has(flags, REDIRECT())
),
wanted as (
    select row, if(prefix(id, 'enwiki:'), replace(id, '_', ' '), id) as id from added_entities
    union all
    select row, 'enwiki:' || title from added_entities where on_wikipedia
)
select wanted.row, arg_min(known.row, (rank, known.row)) as base_row
from wanted join known using (id) group by all;

create table moves as
select
    row,
    coalesce(base_row, (select count(*) from base_entities) - 1 + count(*) filter (base_row is null)
        over (order by row))
        ::uinteger as new_row,
    base_row is null as is_new
from added_entities left join matches using (row);

-- An entity that the base has keeps its title, which may be its id, and all that the addition leaves out.
create view fact_entities as
with changes as (
    select new_row, added_entities.* from added_entities join moves using (row) where not is_new
    qualify row_number() over (partition by new_row order by row) = 1
)
select base.* replace (
    if(change.row is not null and not base.on_wikipedia, change.title, base.title) as title,
    coalesce(nullif(change.kind, UNKNOWN()), base.kind)::utinyint as kind,
    (if(change.kind > UNKNOWN(), base.traits & ~(IS_CONCEPT() | KIND_GUESSED()), base.traits)
        | coalesce(change.traits, 0))::uinteger as traits,
    if(has(change.traits, HAS_COORDINATES()), change.latitude, base.latitude) as latitude,
    if(has(change.traits, HAS_COORDINATES()), change.longitude, base.longitude) as longitude
)
from base_entities base left join changes change on change.new_row = base.row
union all
select added_entities.* replace (new_row as row) from added_entities join moves using (row) where is_new;

create view fact_names as
select row, text, sum(anchors)::uinteger as anchors, bit_or(flags::uinteger) as flags
from (
    from base_names
    union all
    select new_row, text, anchors, flags from added_names join moves using (row)
    union all
    select new_row, title, 0, if(has(traits, IS_USERS()), ALIAS_() | USER_(), ALIAS_())
    from added_entities join moves using (row)
    where not is_new
)
group by row, text;

create view fact_words as
from base_words
union all
select (id + (select count(*) from base_words))::uinteger, word, pages from added_words;

create view fact_terms as
from base_terms
union all
select new_row, (value + (select count(*) from base_words))::uinteger, count
from added_terms join moves using (row);

create view fact_topics as
from base_topics
union all
select new_row, (value + (select coalesce(max(value) + 1, 0) from base_topics))::uinteger
from added_topics join moves using (row)
where is_new;

create view fact_tables as
from base_tables
union all
select new_row, (value + (select coalesce(max(value) + 1, 0) from base_tables))::uinteger
from added_tables join moves using (row)
where is_new;

create view fact_links as
from base_links
union all
select distinct greatest(one.new_row, other.new_row), least(one.new_row, other.new_row)
from added_links
join moves one on one.row = added_links.row
join moves other on other.row = added_links.value
where one.is_new or other.is_new;
