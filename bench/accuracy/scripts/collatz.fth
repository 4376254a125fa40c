: next-term ( n -- n ) dup 1 and if 3 * 1+ else 2/ then ;
: steps ( n -- count ) 0 swap begin dup 1 > while next-term swap 1+ swap repeat drop ;
create tally 400 cells allot
: survey ( limit -- ) tally 400 cells erase 1 do 1 i steps cells tally + +! loop ;
: commonest ( -- count ) 0 400 0 do tally i cells + @ max loop ;
9000 survey commonest . cr
