/* Stands in for an engine's own job system. */

#ifndef THREAD_POOL_H
#define THREAD_POOL_H

#include <stddef.h>

typedef struct ThreadPool ThreadPool;

/* Starts that many threads. Gives null if it cannot. */
ThreadPool* startPool(size_t workerCount);
void stopPool(ThreadPool* pool);

/* Calls `task(context, i)` for each i below `count`, on the workers and on this thread, and returns
 * when all are done. One thread at a time may call it. */
void runInPool(ThreadPool* pool, size_t count, void (*task)(void*, size_t), void* context);
size_t tasksRunInPool(const ThreadPool* pool);

#endif
