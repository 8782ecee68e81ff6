/* Orders of evaluation, swaps in loops and switches that a stack machine could get wrong. */
int putchar(int);
struct pair { long first; short rest[6]; };
int limit = 12, counter;
const char *names[] = {"</script><b>", "a \"quoted\\ & name"};
static void number(long n) {
    if (n < 0) putchar('-'), n = -n;
    if (n > 9) number(n / 10);
    putchar('0' + n % 10);
}
static void line(long n) { number(n); putchar('\n'); }
static int tick(void) { return ++counter; }
static int (*volatile indirect)(void) = tick;
static long fibonacci(int n) {
    long a = 0, b = 1;
    while (n--) { long old = a; a = b; b += old; }
    return a;
}
static int swaps(int n) {
    int x = 3, y = 8, last;
    do { last = x; x = y; y = last; } while (--n);
    return 100 * last + 10 * x + y;
}
static int classify(unsigned char c) {
    int score = 0;
    switch (c) {
    case 1: score += 5;
    case 2: case 3: score -= c; break;
    case 200: return -1;
    default: score = c >> 1 ^ c << 2;
    }
    return score;
}
int main(void) {
    struct pair p = {limit, {-2}}, q = p;
    int before = counter, after = indirect();
    line(before - after + counter * 7);
    for (int i = 1; i < limit; i++) {
        q.rest[i % 6] += q.first-- * (i & 1 ? -i : i);
        line(fibonacci(4 * i) - swaps(i) + classify(i * 50) * classify(i) + q.rest[i / 2]);
    }
    for (const char *s = names[limit & 1]; *s; s++) putchar(*s);
    line((long)(limit / 7.5 * 1000 - p.first) + (limit * 0.25 < after + 2.5));
    return 0;
}
