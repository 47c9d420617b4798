#pragma once

#include <any>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <typeinfo>
#include <vector>

namespace fieldstep::detail {

/// Meshes, terrains and grids that are read once for many loads of a scene. Each thread has its own
/// copy of this, and the copies share what they read.
class SharedFiles {
 public:
  /// Of files that no copy's latest load has read, it keeps up to `spareBytes` of their size on
  /// disk.
  explicit SharedFiles(std::uintmax_t spareBytes = std::uintmax_t{64} << 20);

  void beginLoad();

  /// What `read(path)` gives, which must be immutable and cheap to copy. `manner` tells apart the
  /// ways of reading one file into that type. If `read` throws, nothing is kept.
  template <class Read>
  auto get(const std::filesystem::path& path, const std::string& manner, Read read) {
    using Value = decltype(read(path));
    return std::any_cast<Value>(
        find(path, typeid(Value).name() + (' ' + manner), [&] { return std::any(read(path)); }));
  }

 private:
  struct Entry;
  struct Store;

  std::any find(const std::filesystem::path& path, const std::string& manner,
                const std::function<std::any()>& read);

  std::shared_ptr<Store> store_;
  // The store drops nothing that these hold.
  std::vector<std::shared_ptr<Entry>> ofThisLoad_;
  std::vector<std::shared_ptr<Entry>> ofLastLoad_;
};

}  // namespace fieldstep::detail
