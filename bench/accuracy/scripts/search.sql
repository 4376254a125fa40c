create table line(words text);
.import small.txt line
create virtual table page using fts5(words);
insert into page select words from line;
select count(*) from page where page match 'st* AND tr*';
select rowid from page where page match 'NEAR(b* d*, 2)' order by rank limit 5;
