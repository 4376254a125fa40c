/* Rewrites of the tuning set: strings, hashing and decoding. */
#include "kernel.h"

#include <stdio.h>
#include <string.h>

static uint64_t find_by_loop(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT; i++)
        if (text[i] == 'e')
            sum += opaque(i);
    return sum;
}

static uint64_t find_by_memchr(void)
{
    uint64_t sum = 0;
    for (const char *at = text; (at = memchr(at, 'e', (size_t)(text + COUNT - at))); at++)
        sum += (uint64_t)(at - text);
    return sum;
}

static uint64_t format_with_printf(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT / 32; i++) {
        char digits[16];
        sum += (uint64_t)snprintf(digits, sizeof digits, "%u", numbers[i]) + (uint64_t)digits[0];
    }
    return sum;
}

static uint64_t format_by_hand(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT / 32; i++) {
        char digits[16], *at = digits + sizeof digits;
        uint32_t left = numbers[i];
        do
            *--at = (char)('0' + left % 10);
        while (left /= 10);
        sum += (uint64_t)(digits + sizeof digits - at) + (uint64_t)*at;
    }
    return sum;
}

static uint64_t polynomial_horner(void)
{
    uint64_t hash = 0, base = opaque(1000003);
    for (size_t i = 0; i < COUNT; i++)
        hash = hash * base + (uint64_t)text[i];
    return hash;
}

static uint64_t polynomial_unrolled(void)
{
    uint64_t hash = 0, base = opaque(1000003), square = base * base;
    for (size_t i = 0; i < COUNT; i += 2)
        hash = hash * square + opaque((uint64_t)text[i] * base + (uint64_t)text[i + 1]);
    return hash;
}

static uint64_t upper_by_test(void)
{
    char *to = (char *)scratch;
    for (size_t i = 0; i < COUNT; i++) {
        char letter = text[i];
        if (letter >= 'a' && letter <= 'z')
            letter = (char)opaque((uint64_t)letter - 32);
        to[i] = letter;
    }
    return scratch[77];
}

static uint64_t upper_by_table(void)
{
    char table[128], *to = (char *)scratch;
    for (int letter = 0; letter < 128; letter++)
        table[letter] = (char)(letter >= 'a' && letter <= 'z' ? letter - 32 : letter);
    for (size_t i = 0; i < COUNT; i++)
        to[i] = table[(unsigned char)text[i]];
    return scratch[77];
}

static uint32_t crc_step(uint32_t crc)
{
    for (int bit = 0; bit < 8; bit++)
        crc = crc >> 1 ^ (0xedb88320 & -(crc & 1));
    return crc;
}

static uint64_t crc_by_bits(void)
{
    uint32_t crc = 0;
    for (size_t i = 0; i < COUNT / 4; i++)
        crc = crc_step(crc ^ (uint8_t)text[i]);
    return crc;
}

static uint64_t crc_by_table(void)
{
    uint32_t table[256], crc = 0;
    for (uint32_t byte = 0; byte < 256; byte++)
        table[byte] = crc_step(byte);
    for (size_t i = 0; i < COUNT / 4; i++)
        crc = crc >> 8 ^ table[(uint8_t)crc ^ (uint8_t)text[i]];
    return crc;
}

enum { CODES = COUNT / 2 };

/* A code's low three bits say how many more follow. */
static unsigned code_length(uint64_t bits)
{
    return 3 + (bits & 7);
}

static uint64_t decode_by_bytes(void)
{
    const uint8_t *next = (const uint8_t *)numbers;
    uint64_t bits = 0, sum = 0;
    unsigned held = 0;
    for (size_t i = 0; i < CODES; i++) {
        for (; held < code_length(7); held += 8)
            bits |= (uint64_t)*next++ << held;
        unsigned length = code_length(bits);
        sum += bits & ((1U << length) - 1);
        bits >>= length;
        held -= length;
    }
    return sum;
}

static uint64_t decode_by_words(void)
{
    enum { CODES_PER_WORD = 4 };
    uint64_t sum = 0;
    for (size_t i = 0, position = 0; i < CODES; i += CODES_PER_WORD) {
        uint64_t bits;
        memcpy(&bits, (const uint8_t *)numbers + position / 8, sizeof bits);
        bits >>= position % 8;
        for (size_t code = 0; code < CODES_PER_WORD; code++) {
            unsigned length = code_length(bits);
            sum += bits & ((1U << length) - 1);
            bits >>= length;
            position += length;
        }
    }
    return sum;
}

enum { KEY_SIZE = 32 };

static uint64_t hash_bytes(const char *key)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < KEY_SIZE; i++)
        hash = (hash ^ (uint8_t)key[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return hash;
}

static uint64_t hash_words(const char *key)
{
    uint64_t hash = 0, word;
    for (size_t i = 0; i < KEY_SIZE; i += sizeof word) {
        memcpy(&word, key + i, sizeof word);
        hash = (hash ^ hash >> 29 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return hash;
}

static ALWAYS_INLINE uint64_t count_distinct(uint64_t hash(const char *))
{
    enum { SLOT_BITS = 13, SLOTS = 1 << SLOT_BITS, DISTINCT = 2000 };
    static const char *slots[SLOTS];
    memset(slots, 0, sizeof slots);
    uint64_t distinct = 0;
    for (size_t i = 0; i < COUNT / 8; i++) {
        const char *key = text + numbers[i] % DISTINCT * KEY_SIZE;
        size_t slot = hash(key) >> (64 - SLOT_BITS);
        while (slots[slot] && memcmp(slots[slot], key, KEY_SIZE) != 0)
            slot = (slot + 1) % SLOTS;
        distinct += !slots[slot];
        slots[slot] = key;
    }
    return distinct;
}

static uint64_t distinct_by_byte_hash(void)
{
    return count_distinct(hash_bytes);
}

static uint64_t distinct_by_word_hash(void)
{
    return count_distinct(hash_words);
}

const Rewrite text_rewrites[] = {
    {"memchr", find_by_loop, find_by_memchr},
    {"own-formatting", format_with_printf, format_by_hand},
    {"unrolled-hash", polynomial_horner, polynomial_unrolled},
    {"case-table", upper_by_test, upper_by_table},
    {"crc-table", crc_by_bits, crc_by_table},
    {"wordwise-bit-reader", decode_by_bytes, decode_by_words},
    {"wordwise-hash", distinct_by_byte_hash, distinct_by_word_hash},
    {0},
};
