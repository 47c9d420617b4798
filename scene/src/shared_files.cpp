#include "scene/src/shared_files.h"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>
#include <utility>

namespace fieldstep::detail {

struct SharedFiles::Entry {
  std::pair<std::string, std::string> key;  // The path and the manner.
  std::uintmax_t bytes = 0;
  std::mutex mutex;  // Held while the file is read, so that other threads wait for it.
  std::any value;
};

struct SharedFiles::Store {
  using Entries = std::list<std::shared_ptr<Entry>>;

  /// Makes it the most recent.
  std::shared_ptr<Entry> use(const std::filesystem::path& path, const std::string& manner) {
    const std::scoped_lock lock(mutex);
    auto place = places.find({path.string(), manner});
    if (place == places.end()) {
      constexpr std::uintmax_t kLeastBytes = 1 << 16;  // This bounds the number of entries.
      std::error_code error;
      const std::uintmax_t size = std::filesystem::file_size(path, error);
      const auto entry = std::make_shared<Entry>();
      entry->key = {path.string(), manner};
      entry->bytes = error ? kLeastBytes : std::max(size, kLeastBytes);
      place = places.emplace(entry->key, entries.insert(entries.end(), entry)).first;
    }
    entries.splice(entries.begin(), entries, place->second);
    return entries.front();
  }

  void trim() {
    const std::scoped_lock lock(mutex);
    std::uintmax_t bytes = 0;
    for (auto entry = entries.begin(); entry != entries.end();) {
      if (entry->use_count() > 1 || (bytes += (*entry)->bytes) <= spareBytes) {
        ++entry;
      } else {
        places.erase((*entry)->key);
        entry = entries.erase(entry);
      }
    }
  }

  std::uintmax_t spareBytes = 0;
  std::mutex mutex;
  Entries entries;  // The most recently used first.
  std::map<decltype(Entry::key), Entries::iterator> places;
};

SharedFiles::SharedFiles(std::uintmax_t spareBytes) : store_(std::make_shared<Store>()) {
  store_->spareBytes = spareBytes;
}

void SharedFiles::beginLoad() {
  ofLastLoad_ = std::exchange(ofThisLoad_, {});
  store_->trim();
}

std::any SharedFiles::find(const std::filesystem::path& path, const std::string& manner,
                           const std::function<std::any()>& read) {
  Entry& entry = *ofThisLoad_.emplace_back(store_->use(path, manner));
  const std::scoped_lock lock(entry.mutex);
  if (!entry.value.has_value()) entry.value = read();
  return entry.value;
}

}  // namespace fieldstep::detail
