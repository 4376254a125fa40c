/* Held-out rewrites: encoding, searching, lexing and checksums.
 * They were written without sight of the model or its results. Do not tune on them. */
#include "kernel.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

static const char hex_digits[] = "0123456789abcdef";

static uint64_t hex_by_nibbles(void)
{
    const uint8_t *bytes = (const uint8_t *)numbers;
    char *out = (char *)scratch;
    for (size_t i = 0, size = opaque(sizeof scratch / 2); i < size; i++) {
        uint8_t byte = bytes[i];
        out[2 * i] = hex_digits[byte >> 4];
        out[2 * i + 1] = hex_digits[byte & 15];
    }
    return scratch[COUNT / 3];
}

static uint64_t hex_by_pairs(void)
{
    char pairs[256][2];
    for (size_t byte = 0; byte < 256; byte++) {
        pairs[byte][0] = hex_digits[byte >> 4];
        pairs[byte][1] = hex_digits[byte & 15];
    }
    const uint8_t *bytes = (const uint8_t *)numbers;
    char *out = (char *)scratch;
    for (size_t i = 0, size = opaque(sizeof scratch / 2); i < size; i++)
        memcpy(out + 2 * i, pairs[bytes[i]], 2);
    return scratch[COUNT / 3];
}

/* The text in UTF-8, with an accented letter in about every 200. */
static const uint8_t *accented_text(void)
{
    static uint8_t accented[COUNT + sizeof(uint64_t)];
    if (!accented[0]) {
        memcpy(accented, text, COUNT);
        for (size_t at = 5; at < COUNT - 2; at += 2 + numbers[at] % 400) {
            accented[at] = 0xc3;
            accented[at + 1] = (uint8_t)(0xa0 + numbers[at + 1] % 16);
        }
    }
    return accented;
}

static ALWAYS_INLINE uint64_t count_characters(bool skip_ascii)
{
    uint64_t characters = 0;
    for (size_t pass = 0; pass < 6; pass++)
        for (const uint8_t *at = accented_text(), *end = at + COUNT; at < end;) {
            uint64_t word;
            memcpy(&word, at, sizeof word);
            if (skip_ascii && end - at >= 8 && !(word & UINT64_C(0x8080808080808080))) {
                at += sizeof word;
                characters += sizeof word;
                continue;
            }
            if (*at < 0x80)
                at++;
            else if ((at[0] & 0xe0) == 0xc0 && (at[1] & 0xc0) == 0x80)
                at += 2;
            else
                return 0;
            characters++;
        }
    return characters;
}

static uint64_t validate_each_byte(void)
{
    return count_characters(false);
}

static uint64_t validate_skipping_ascii(void)
{
    return count_characters(true);
}

enum { NEEDLES = 4, NEEDLE_SIZE = 7 };

static uint64_t search_every_position(void)
{
    uint64_t sum = 0;
    for (size_t which = 0; which < NEEDLES; which++) {
        const char *needle = text + 1000 * which;
        for (size_t at = 0; at + NEEDLE_SIZE <= COUNT; at++)
            if (text[at] == needle[0] && memcmp(text + at, needle, NEEDLE_SIZE) == 0)
                sum += at;
    }
    return sum;
}

static uint64_t search_by_horspool(void)
{
    enum { LAST = NEEDLE_SIZE - 1 };
    uint64_t sum = 0;
    for (size_t which = 0; which < NEEDLES; which++) {
        const char *needle = text + 1000 * which;
        uint8_t skips[256];
        memset(skips, NEEDLE_SIZE, sizeof skips);
        for (size_t i = 0; i < LAST; i++)
            skips[(uint8_t)needle[i]] = (uint8_t)(LAST - i);
        for (size_t at = 0; at + NEEDLE_SIZE <= COUNT; at += skips[(uint8_t)text[at + LAST]])
            if (text[at + LAST] == needle[LAST] && memcmp(text + at, needle, NEEDLE_SIZE) == 0)
                sum += at;
    }
    return sum;
}

enum { KEYWORDS = 12, TOKENS = COUNT / 8, KEYWORD_SLOTS = 64 };

/* The keywords in order, then identifiers. */
static const char *const vocabulary[] = {
    "break",  "case",   "const", "else",   "for",   "goto", "if",   "int",
    "return", "static", "void",  "while",  "count", "size", "item", "result",
    "next",   "value",  "width", "buffer", "first", "name", "at",   "error",
};

static const char *token(size_t i)
{
    return vocabulary[numbers[i] % (sizeof vocabulary / sizeof *vocabulary)];
}

static uint64_t keywords_by_bisection(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < TOKENS; i++) {
        const char *word = token(i);
        for (size_t low = 0, high = KEYWORDS; low < high;) {
            size_t middle = (low + high) / 2;
            int order = strcmp(word, vocabulary[middle]);
            if (order == 0) {
                sum += middle;
                break;
            }
            if (order < 0)
                high = middle;
            else
                low = middle + 1;
        }
    }
    return sum;
}

/* No two keywords share a slot. */
static size_t keyword_slot(const char *word)
{
    return ((size_t)word[0] + 4 * (size_t)word[1]) % KEYWORD_SLOTS;
}

static uint64_t keywords_by_perfect_hash(void)
{
    uint8_t slots[KEYWORD_SLOTS] = {0};
    for (size_t keyword = 0; keyword < KEYWORDS; keyword++)
        slots[keyword_slot(vocabulary[keyword])] = (uint8_t)keyword;
    uint64_t sum = 0;
    for (size_t i = 0; i < TOKENS; i++) {
        const char *word = token(i);
        size_t keyword = slots[keyword_slot(word)];
        if (strcmp(word, vocabulary[keyword]) == 0)
            sum += keyword;
    }
    return sum;
}

typedef struct {
    char *bytes;
    size_t used, room;
} Writer;

static OUT_OF_LINE void write_bytes(Writer *writer, const char *bytes, size_t size)
{
    if (size > writer->room - writer->used)
        return;
    memcpy(writer->bytes + writer->used, bytes, size);
    writer->used += size;
}

static bool needs_escape(char letter)
{
    return letter == '\n' || letter == '"' || letter == '\\';
}

static void write_escape(Writer *writer, char letter)
{
    char escape[] = {'\\', letter};
    if (letter == '\n')
        escape[1] = 'n';
    write_bytes(writer, escape, sizeof escape);
}

static uint64_t escape_by_letters(void)
{
    Writer writer = {(char *)scratch, 0, sizeof scratch};
    for (size_t i = 0; i < COUNT; i++)
        if (needs_escape(text[i]))
            write_escape(&writer, text[i]);
        else
            write_bytes(&writer, text + i, 1);
    return writer.used + scratch[COUNT / 8];
}

static uint64_t escape_by_spans(void)
{
    Writer writer = {(char *)scratch, 0, sizeof scratch};
    size_t start = 0;
    for (size_t i = 0; i < COUNT; i++)
        if (needs_escape(text[i])) {
            write_bytes(&writer, text + start, i - start);
            write_escape(&writer, text[i]);
            start = i + 1;
        }
    write_bytes(&writer, text + start, COUNT - start);
    return writer.used + scratch[COUNT / 8];
}

static ALWAYS_INLINE uint64_t adler(size_t block_size)
{
    enum { PRIME = 65521 };
    const uint8_t *bytes = (const uint8_t *)numbers;
    uint32_t low = 1, high = 0;
    for (size_t block = 0; block < sizeof numbers / 2; block += block_size) {
        for (size_t i = 0; i < block_size; i++) {
            low += bytes[block + i];
            high += low;
        }
        low %= PRIME;
        high %= PRIME;
    }
    return high << 16 | low;
}

static uint64_t reduce_each_byte(void)
{
    return adler(1);
}

static uint64_t reduce_each_block(void)
{
    return adler(4096);
}

static bool equal_exactly(const char *left, const char *right)
{
    for (; *left && *left == *right; left++)
        right++;
    return *left == *right;
}

static bool equal_in_any_case(const char *left, const char *right)
{
    for (; *left && tolower((uint8_t)*left) == tolower((uint8_t)*right); left++)
        right++;
    return tolower((uint8_t)*left) == tolower((uint8_t)*right);
}

static ALWAYS_INLINE uint64_t find_headers(bool equal(const char *, const char *))
{
    static const char *const headers[] = {
        "accept",         "accept-encoding", "accept-language", "cache-control", "connection",
        "content-length", "content-type",    "cookie",          "host",          "user-agent",
    };
    enum { HEADERS = sizeof headers / sizeof *headers, REQUESTS = 2000 };
    uint64_t sum = 0;
    for (size_t request = 0; request < REQUESTS; request++)
        for (size_t line = 0; line < HEADERS; line++) {
            const char *name = headers[opaque(7 * line % HEADERS)];
            size_t known = 0;
            while (known < HEADERS && !equal(name, headers[known]))
                known++;
            sum += known;
        }
    return sum;
}

static uint64_t headers_exactly(void)
{
    return find_headers(equal_exactly);
}

static uint64_t headers_in_any_case(void)
{
    return find_headers(equal_in_any_case);
}

const Rewrite held_out_bytes_rewrites[] = {
    {"hex-pairs", hex_by_nibbles, hex_by_pairs},
    {"ascii-words", validate_each_byte, validate_skipping_ascii},
    {"horspool", search_every_position, search_by_horspool},
    {"perfect-hash", keywords_by_bisection, keywords_by_perfect_hash},
    {"escape-by-spans", escape_by_letters, escape_by_spans},
    {"deferred-modulo", reduce_each_byte, reduce_each_block},
    {"caseless-headers", headers_exactly, headers_in_any_case},
    {0},
};
