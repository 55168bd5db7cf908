"""The shape of the search index."""

from compound_kb import __version__
from compound_kb.tables.kinds import KINDS

VERSION = f"{__version__}/20 {' '.join(KINDS)}"  # a new kind brings a folder that an older index does not watch
FACETS = ("title", "head", "problem", "remedy", "rest")
# Whose records a query is about, as a condition on `records` or `kinds`.
OWN, SHARED, ANY = "origin is null", "origin > ''", "true"  # `is not null` would scan them all
# How closely a record is tied to a file. Its `paths` merely cover it; it dwells on it; its title has the words of the
# file's name; its title has the name itself.
IN_SCOPE, ABOUT, TOPIC, NAMED = range(4)
TABLES = f"""
create table if not exists meta (key text primary key, value text);
create table if not exists files (path text primary key, signature text);
create table if not exists records (id integer primary key, path text unique, file text, kind text, live integer,
                                    flaw text, fields text, origin text, outline text);
create index if not exists records_in_order on records (origin, path, kind, live, file, outline);
create index if not exists records_by_file on records (file);
create index if not exists flawed_records on records (flaw) where flaw != '';
create table if not exists kinds (id integer primary key, kind text, live integer, origin text);
create index if not exists holds on kinds (live) where kind = 'hold';
create table if not exists texts (id integer primary key, text text);
create table if not exists errors (id integer, shape text, opening text);
create index if not exists errors_by_opening on errors (opening);
create index if not exists errors_by_record on errors (id);
create table if not exists places (id integer, start text, pattern text, declared integer, tie integer);
create index if not exists places_by_record on places (id);
create index if not exists places_by_start on places (start);
create virtual table if not exists words using fts5 ({", ".join(FACETS)}, tokenize = 'ascii');
create virtual table if not exists vocabulary using fts5vocab (words, row);
"""
