{
    for (i = 2; i <= NF; i++) {
        pair = $(i - 1) SUBSEP $i
        if (!(pair in seen))
            followers[$(i - 1)] = followers[$(i - 1)] " " toupper(substr($i, 1, 1)) substr($i, 2)
        seen[pair]++
    }
}
function distance(a, b,    i, apart) {
    for (i = 1; i <= length(a) + length(b); i++)
        apart += substr(a, i, 1) != substr(b, i, 1)
    return apart
}
END {
    count = asorti(followers, words)
    for (i = 1; i <= count; i++)
        print words[i], gsub(/[aeiou]+/, "&", followers[words[i]]), distance(words[i], "tesoro")
}
