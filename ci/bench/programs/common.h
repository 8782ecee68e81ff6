/* What the benchmark's programs share. Each prints a checksum, which must not depend on the compiler. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t random_state = 88172645463325252u;

static inline uint32_t next_random(void) {
    random_state ^= random_state << 13;
    random_state ^= random_state >> 7;
    random_state ^= random_state << 17;
    return (uint32_t)(random_state >> 24);
}

/* Returns n so that the compiler cannot see it. */
static inline int opaque(int n) {
    volatile int hidden = n;
    return hidden;
}

static inline uint64_t digest(uint64_t sum, const void *data, size_t size) {
    const unsigned char *bytes = data;
    for (size_t i = 0; i < size; i += 61)
        sum = (sum ^ bytes[i]) * 1099511628211u;
    return sum;
}

/* A picture with gradients, edges and noise. */
static inline unsigned char *make_picture(int width, int height, int channels) {
    unsigned char *pixels = malloc((size_t)width * height * channels), *p = pixels;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            for (int c = 0; c < channels; c++)
                *p++ = (unsigned char)((x / 40 + y / 24) % 3 ? x * (c + 1) / 4 + y / 2 : (int)(next_random() % 24) + 60 * c);
    return pixels;
}
