/* Pointer chasing: a balanced tree, a chained hash table and a list. */
#include "common.h"

typedef struct Node {
    struct Node *left, *right;
    uint32_t key;
    int level;
} Node;

static Node pool[60000], *free_node;

static Node *new_node(uint32_t key) {
    *free_node = (Node){.key = key, .level = 1};
    return free_node++;
}

static Node *skew(Node *node) {
    Node *left = node->left;
    if (!left || left->level != node->level)
        return node;
    node->left = left->right;
    left->right = node;
    return left;
}

static Node *split(Node *node) {
    Node *right = node->right;
    if (!right || !right->right || right->right->level != node->level)
        return node;
    node->right = right->left;
    right->left = node;
    right->level++;
    return right;
}

static Node *insert(Node *node, uint32_t key) {
    if (!node)
        return new_node(key);
    if (key < node->key)
        node->left = insert(node->left, key);
    else if (key > node->key)
        node->right = insert(node->right, key);
    return split(skew(node));
}

static int contains(const Node *node, uint32_t key) {
    while (node && node->key != key)
        node = key < node->key ? node->left : node->right;
    return node != NULL;
}

static uint64_t total(const Node *node) { return node ? node->key + total(node->left) + total(node->right) : 0; }

/* Finds a key in a chain and moves it to the front, or adds it. */
static Node *look_up(Node **chain, uint32_t key) {
    Node **link = chain, *node;
    while ((node = *link) && node->key != key)
        link = &node->right;
    if (node)
        *link = node->right;
    else
        node = new_node(key);
    node->right = *chain;
    return *chain = node;
}

static Node *reverse(Node *list) {
    Node *reversed = NULL;
    for (Node *next; list; reversed = list, list = next) {
        next = list->right;
        list->right = reversed;
    }
    return reversed;
}

int main(void) {
    uint64_t sum = 0;
    for (int round = 0; round < 10; round++) {
        Node *tree = NULL, *table[1021] = {0};
        free_node = pool;
        for (int i = 0; i < 40000; i++)
            tree = insert(tree, next_random() % 100000);
        for (int i = 0; i < 100000; i++)
            sum += (uint64_t)contains(tree, next_random() % 100000);
        for (int i = 0; i < 30; i++)
            sum += total(tree) + (uint64_t)tree->key++;
        for (int i = 0; i < 300000; i++) {
            uint32_t key = next_random() % 12000;
            sum += (uint64_t)look_up(&table[key % 1021], key)->level++;
        }
        for (int i = 0; i < 200 * 1021; i++)
            table[i % 1021] = reverse(table[i % 1021]);
        sum += table[7]->key;
    }
    printf("%llx\n", (unsigned long long)sum);
    return 0;
}
