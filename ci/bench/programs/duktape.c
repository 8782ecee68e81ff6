/* Duktape runs a script of calls, objects, strings, regular expressions and JSON. */
#include "common.h"
#include <duktape.h>

static const char script[] =
    "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }"
    "function Point(x, y) { this.x = x; this.y = y; }"
    "Point.prototype.add = function (p) { return new Point(this.x + p.x, this.y + p.y); };"
    "var total = fib(26), p = new Point(0, 0), words = [], counts = {}, i;"
    "for (i = 0; i < 80000; i++) p = p.add(new Point(i & 7, 1));"
    "for (i = 0; i < 20000; i++) words.push('w' + (i * 7919 % 5003).toString(36));"
    "words.sort();"
    "words.forEach(function (w) { counts[w] = (counts[w] || 0) + 1; });"
    "for (i = 0; i < 10; i++) total += Object.keys(JSON.parse(JSON.stringify(counts))).length;"
    "total += words.join(' ').replace(/w([a-f])(\\w*)/g, '$2$1').length;"
    "(function () {"
    "  var sieve = [], n = 200000, i, j;"
    "  for (i = 0; i < n; i++) sieve[i] = true;"
    "  for (i = 2; i < n; i++) if (sieve[i]) { total++; for (j = i + i; j < n; j += i) sieve[j] = false; }"
    "})();"
    "total + p.x + p.y";

int main(void) {
    duk_context *context = duk_create_heap_default();
    int failed = duk_peval_string(context, script);
    puts(duk_safe_to_string(context, -1));
    duk_destroy_heap(context);
    return failed;
}
