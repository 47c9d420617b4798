#include "thread_pool.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

struct ThreadPool {
  pthread_mutex_t mutex;
  pthread_cond_t changed;
  void (*task)(void*, size_t);
  void* context;
  size_t count, started, finished; /* Tasks of the present run. */
  size_t tasksRun;
  bool stopping;
  size_t workerCount;
  pthread_t workers[];
};

/* Call it with the mutex held. */
static void takeTasks(ThreadPool* pool) {
  while (pool->started < pool->count) {
    const size_t index = pool->started++;
    pthread_mutex_unlock(&pool->mutex);
    pool->task(pool->context, index);
    pthread_mutex_lock(&pool->mutex);
    if (++pool->finished == pool->count) pthread_cond_broadcast(&pool->changed);
  }
}

static void* work(void* argument) {
  ThreadPool* pool = argument;
  pthread_mutex_lock(&pool->mutex);
  for (takeTasks(pool); !pool->stopping; takeTasks(pool)) {
    pthread_cond_wait(&pool->changed, &pool->mutex);
  }
  pthread_mutex_unlock(&pool->mutex);
  return NULL;
}

ThreadPool* startPool(size_t workerCount) {
  ThreadPool* pool = calloc(1, sizeof(ThreadPool) + workerCount * sizeof(pthread_t));
  if (pool == NULL) return NULL;
  pthread_mutex_init(&pool->mutex, NULL);
  pthread_cond_init(&pool->changed, NULL);
  for (; pool->workerCount < workerCount; ++pool->workerCount) {
    if (pthread_create(&pool->workers[pool->workerCount], NULL, work, pool) != 0) {
      stopPool(pool);
      return NULL;
    }
  }
  return pool;
}

void stopPool(ThreadPool* pool) {
  pthread_mutex_lock(&pool->mutex);
  pool->stopping = true;
  pthread_cond_broadcast(&pool->changed);
  pthread_mutex_unlock(&pool->mutex);
  for (size_t i = 0; i < pool->workerCount; ++i) pthread_join(pool->workers[i], NULL);
  pthread_cond_destroy(&pool->changed);
  pthread_mutex_destroy(&pool->mutex);
  free(pool);
}

void runInPool(ThreadPool* pool, size_t count, void (*task)(void*, size_t), void* context) {
  pthread_mutex_lock(&pool->mutex);
  pool->task = task;
  pool->context = context;
  pool->count = count;
  pool->started = pool->finished = 0;
  pthread_cond_broadcast(&pool->changed);
  takeTasks(pool);
  while (pool->finished < count) pthread_cond_wait(&pool->changed, &pool->mutex);
  pool->tasksRun += count;
  pthread_mutex_unlock(&pool->mutex);
}

size_t tasksRunInPool(const ThreadPool* pool) { return pool->tasksRun; }
