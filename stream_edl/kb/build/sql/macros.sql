create macro unqualified(title) as
    if(suffix(title, ')'), regexp_replace(title, ' \([^()]*\)$', ''), title);

create macro qualifier(title) as
    if(suffix(title, ')'), regexp_extract(title, ' \(([^()]*)\)$', 1), '');

create macro first_word(text) as split_part(text, ' ', 1);

create macro last_word(text) as split_part(text, ' ', -1);

create macro is_lower(text) as text[1] <> upper(text[1]);

create macro is_capitalised(text) as text[1] <> lower(text[1]);

-- An id as the catalogue looks it up.
create macro spaced(id) as if(prefix(id, 'enwiki:'), replace(id, '_', ' '), id);

create macro has(flags, flag) as flags & flag <> 0;

-- A table names many entities in passing, so it counts for less than a link. An article in another
-- language counts for more, since it does not share the English editors' interests.
create macro popularity(inlinks, tables, languages) as inlinks + 2 * sqrt(tables) + 3 * languages;

create macro magnitude(number) as floor(log2(1 + number))::int;
