/* Floating-point kernels: bodies under gravity, a matrix product, a stencil and rays that meet spheres. */
#include "common.h"
#include <math.h>

typedef struct { double x, y, z; } Vector;
typedef struct { Vector place, speed; double mass; } Body;

static double fraction(void) { return next_random() % 10000 / 10000.0; }
static Vector plus(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static Vector times(Vector a, double k) { return (Vector){a.x * k, a.y * k, a.z * k}; }
static Vector minus(Vector a, Vector b) { return (Vector){a.x - b.x, a.y - b.y, a.z - b.z}; }
static double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static void advance(Body *bodies, int count, double step) {
    for (int i = 0; i < count; i++)
        for (int j = i + 1; j < count; j++) {
            Vector apart = minus(bodies[i].place, bodies[j].place);
            double square = dot(apart, apart) + 0.01, pull = step / (square * sqrt(square));
            bodies[i].speed = minus(bodies[i].speed, times(apart, bodies[j].mass * pull));
            bodies[j].speed = plus(bodies[j].speed, times(apart, bodies[i].mass * pull));
        }
    for (int i = 0; i < count; i++)
        bodies[i].place = plus(bodies[i].place, times(bodies[i].speed, step));
}

static double nearest_hit(const Body *spheres, int count, Vector direction) {
    double nearest = 100;
    for (int i = 0; i < count; i++) {
        double along = dot(spheres[i].place, direction);
        double inside = along * along - dot(spheres[i].place, spheres[i].place) + spheres[i].mass * 0.05;
        if (inside > 0 && fabs(along - sqrt(inside)) < nearest)
            nearest = fabs(along - sqrt(inside));
    }
    return nearest;
}

static void multiply(double *product, const double *a, const double *b, int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            product[i * n + j] = sum;
        }
}

static void relax(double *to, const double *from, int n) {
    for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
            to[y * n + x] = (from[y * n + x - 1] + from[y * n + x + 1] + from[(y - 1) * n + x] + from[(y + 1) * n + x]) / 4;
}

int main(void) {
    Body bodies[24];
    int count = opaque(24), n = opaque(150);
    double *a = malloc(sizeof *a * 3 * (size_t)(n * n)), *b = a + n * n, *c = b + n * n, seen = 0;
    for (int i = 0; i < count; i++) {
        bodies[i] = (Body){.mass = fraction()};
        bodies[i].place.x = fraction(), bodies[i].place.y = fraction(), bodies[i].place.z = fraction();
    }
    for (int i = 0; i < 3 * n * n; i++)
        a[i] = fraction();
    for (int i = 0; i < 1000000; i++)
        seen += nearest_hit(bodies, count, (Vector){i % 1000 / 1500.0, i / 1000 / 1500.0, 0.5});
    for (int i = 0; i < 50000; i++)
        advance(bodies, count, 1e-4);
    for (int round = 0; round < 30; round++) {
        multiply(c, a, b, n);
        for (int i = 0; i < 80; i++)
            relax(b, a, n), relax(a, b, n);
    }
    printf("%.6f %.6f %.6f\n", seen, bodies[0].place.x, c[n * n / 2]);
    return 0;
}
