-- From the staged records to `pages`, which holds only true entities, and `titles`, which leads to them.

create table properties as
select page_id, max(qid) as qid, bool_or(disambiguation) as disambiguation, max(description) as description
from staged_page_props
group by page_id;

create table items as
from staged_items
qualify row_number() over (partition by qid order by title, label) = 1;

create table item_types as
select typed.qid, list(coalesce(type.label, common.label) order by typed.type) as types
from (select qid, unnest(instance_of) as type from items) typed
left join items type on type.qid = typed.type
left join wikidata_types common on common.qid = typed.type
where coalesce(type.label, common.label) is not null
group by typed.qid;

-- With no pages at all, Wikidata's items are the entities.
create view given_pages as
from staged_pages
union all by name
select coalesce(title, label) as title, qid, title is null as untitled
from items
where coalesce(title, label) is not null and not exists (from staged_pages);

create table all_pages as
with identified as (
    select
        page.* replace (
            coalesce(page.qid, properties.qid, titled.qid) as qid,
            coalesce(page.description, properties.description) as description,
            coalesce(page.disambiguation or properties.disambiguation, false) as disambiguation
        ),
        page.user_id is null and page.untitled is null as on_wikipedia
    from given_pages page
    left join properties using (page_id)
    left join (select title, min(qid) as qid from items group by title) titled on titled.title = page.title
)
select
    page.title, page.qid, page.user_id, page.kind, page.on_wikipedia, page.topics, page.inlinks,
    page.categories,
    page.page_id is null and page.on_wikipedia as unverified,
    page.disambiguation
        or suffix(page.title, '(disambiguation)') and page.on_wikipedia
        or coalesce(list_contains(item.instance_of, 'Q4167410'), false)
        or coalesce(regexp_matches(page.description, '(?i)disambiguation page|^Topics referred to by'), false)
        as disambiguation,
    coalesce(page.description, item.description) as description,
    list_concat(page.types, item_types.types) as types,
    list_concat(page.aliases, item.aliases, if(item.label <> page.title, [item.label], [])) as aliases,
    coalesce(page.latitude, item.latitude) as latitude,
    coalesce(page.longitude, item.longitude) as longitude,
    coalesce(page.tables, 0) as tables,
    coalesce(page.languages, item.languages, 0) as languages,
    row_number() over (order by page.title, page.user_id, page.qid, page.page_id, page.description) as page
from identified page
left join items item on item.qid = page.qid
left join item_types on item_types.qid = page.qid;

-- Dumps may overlap.
delete from all_pages
where on_wikipedia and page not in (select max(page) from all_pages where on_wikipedia group by title);

create table openings as
select title, max(opening) as opening from staged_texts group by title;

update all_pages set disambiguation = true
where unverified and title in (
    select title from openings
    where regexp_matches(opening[:120], '(may|can|commonly|often) (also )?refers? to:')
);

drop table items;
drop table item_types;
drop table properties;
