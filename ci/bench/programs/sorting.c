/* Sorting and searching, where branches cannot be predicted. */
#include "common.h"

static void swap(int *a, int *b) {
    int kept = *a;
    *a = *b;
    *b = kept;
}

static void quicksort(int *items, int low, int high) {
    if (low >= high)
        return;
    int pivot = items[low + (high - low) / 2], i = low, j = high;
    while (i <= j) {
        while (items[i] < pivot)
            i++;
        while (items[j] > pivot)
            j--;
        if (i <= j)
            swap(&items[i++], &items[j--]);
    }
    quicksort(items, low, j);
    quicksort(items, i, high);
}

static void sift(int *items, int at, int count) {
    for (int child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && items[child] < items[child + 1])
            child++;
        if (items[at] >= items[child])
            break;
        swap(&items[at], &items[child]);
    }
}

static void heapsort(int *items, int count) {
    for (int i = count / 2; i-- > 0;)
        sift(items, i, count);
    while (--count > 0) {
        swap(items, items + count);
        sift(items, 0, count);
    }
}

static void mergesort(int *items, int *spare, size_t count) {
    if (count < 2)
        return;
    size_t half = count / 2, left = 0, right = half, out = 0;
    mergesort(items, spare, half);
    mergesort(items + half, spare, count - half);
    while (left < half && right < count)
        spare[out++] = items[left] <= items[right] ? items[left++] : items[right++];
    while (left < half)
        spare[out++] = items[left++];
    memcpy(items, spare, out * sizeof *items);
}

static int search(const int *items, int count, int wanted) {
    int low = 0;
    while (low < count) {
        int middle = (low + count) / 2;
        if (items[middle] < wanted)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

int main(void) {
    int count = opaque(100000), *items = malloc(sizeof *items * 2 * (size_t)count);
    uint64_t sum = 0;
    for (int round = 0; round < 24; round++) {
        for (int i = 0; i < count; i++)
            items[i] = (int)(next_random() % 1000000);
        if (round % 3 == 0)
            quicksort(items, 0, count - 1);
        else if (round % 3 == 1)
            heapsort(items, count);
        else
            mergesort(items, items + count, (size_t)count);
        for (int i = 0; i < count / 2; i++)
            sum += (uint64_t)search(items, count, (int)(next_random() % 1000000));
    }
    printf("%llx\n", (unsigned long long)sum);
    return 0;
}
