/* Integer kernels: a sieve, a checksum, a block mixer, an edit distance and the n queens. */
#include "common.h"

static int count_primes(int limit) {
    char *composite = calloc((size_t)limit, 1);
    int count = 0;
    for (int i = 2; i < limit; i++) {
        if (composite[i])
            continue;
        count++;
        for (int multiple = 2 * i; multiple < limit; multiple += i)
            composite[multiple] = 1;
    }
    free(composite);
    return count;
}

static uint32_t crc_table[256];

static uint32_t crc(uint32_t sum, const unsigned char *data, size_t size) {
    if (!crc_table[1])
        for (uint32_t i = 0; i < 256; i++) {
            uint32_t entry = i;
            for (int bit = 0; bit < 8; bit++)
                entry = entry & 1 ? entry >> 1 ^ 0xedb88320 : entry >> 1;
            crc_table[i] = entry;
        }
    while (size--)
        sum = crc_table[(sum ^ *data++) & 0xff] ^ sum >> 8;
    return sum;
}

static uint32_t rotate(uint32_t x, int count) { return x >> count | x << (32 - count); }

/* Has the shape of SHA-256's compression function, with other constants. */
static void mix(uint32_t state[8], const unsigned char *block) {
    uint32_t w[64], a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
    for (int i = 0; i < 16; i++, block += 4)
        w[i] = (uint32_t)block[0] << 24 | (uint32_t)block[1] << 16 | (uint32_t)block[2] << 8 | block[3];
    for (int i = 16; i < 64; i++)
        w[i] = w[i - 16] + (rotate(w[i - 15], 7) ^ rotate(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
               (rotate(w[i - 2], 17) ^ rotate(w[i - 2], 19) ^ w[i - 2] >> 10);
    for (int i = 0; i < 64; i++) {
        uint32_t first = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + crc_table[i] + w[i];
        uint32_t second = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

static int smaller(int a, int b) { return a < b ? a : b; }

static int edit_distance(const unsigned char *a, const unsigned char *b, int length) {
    int *row = malloc(sizeof *row * (size_t)(length + 1));
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (int i = 1; i <= length; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            int above = row[j];
            row[j] = smaller(smaller(above, row[j - 1]) + 1, diagonal + (a[i - 1] != b[j - 1]));
            diagonal = above;
        }
    }
    int distance = row[length];
    free(row);
    return distance;
}

static int queens(int *columns, int row, int size) {
    if (row == size)
        return 1;
    int count = 0;
    for (int column = 0; column < size; column++) {
        int other = 0;
        while (other < row && columns[other] != column && abs(columns[other] - column) != row - other)
            other++;
        if (other == row) {
            columns[row] = column;
            count += queens(columns, row + 1, size);
        }
    }
    return count;
}

int main(void) {
    unsigned char *data = make_picture(1024, 1024, 1);
    uint32_t state[8] = {0};
    int columns[16];
    for (int round = 0; round < 16; round++) {
        state[1] += (uint32_t)count_primes(opaque(1000000));
        state[0] = crc(state[0], data, 1 << 20);
        for (int at = 0; at < 1 << 20; at += 64)
            mix(state, data + at);
    }
    printf("%x %d %d\n", state[0], edit_distance(data, data + 9000, opaque(6000)), queens(columns, 0, opaque(11)));
    return 0;
}
