#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "fieldstep/unsubscribe.h"
#include "layouts/src/checks.h"

namespace fieldstep::detail {

/// Users' callbacks, in order of registration and by channel, in a list that they may change while
/// they run. A callback's destructor may do so too, and so never runs until the list is whole
/// again.
template <class Argument>
class Listeners {
 public:
  using Function = std::function<void(Argument)>;

  /// `owner` keeps this list alive.
  template <class Owner>
  Unsubscribe add(const std::shared_ptr<Owner>& owner, const char* name,
                  std::shared_ptr<Function> function, int channel = 0, bool once = false) {
    if (!*function) throw ParameterError(name, "is empty");
    Unsubscribe undo = [list = std::weak_ptr(std::shared_ptr<Listeners>(owner, this)),
                        token = nextToken_] {
      if (const auto alive = list.lock())
        alive->removeFirst([&](const Entry& entry) { return entry.token == token; });
    };
    entries_.push_back({nextToken_++, channel, once, std::move(function)});
    return undo;
  }

  void removeEarliest(int channel, const std::shared_ptr<Function>& function) {
    removeFirst(
        [&](const Entry& entry) { return entry.channel == channel && entry.function == function; });
  }

  void removeAll(int channel) {
    const std::vector<Entry> alive = entries_;
    std::erase_if(entries_, [&](const Entry& entry) { return entry.channel == channel; });
  }
  void removeAll() { std::vector<Entry>().swap(entries_); }

  std::size_t count() const { return entries_.size(); }
  std::size_t count(int channel) const {
    return std::count_if(entries_.begin(), entries_.end(),
                         [&](const Entry& entry) { return entry.channel == channel; });
  }

  /// Passes `call` each function of the channel that is here both now and at its turn.
  template <class Call>
  void forEach(int channel, Call call) {
    const std::uint64_t end = nextToken_;
    for (std::uint64_t next = 0;;) {
      const auto found = std::partition_point(
          entries_.begin(), entries_.end(), [&](const Entry& entry) { return entry.token < next; });
      if (found == entries_.end() || found->token >= end) return;
      next = found->token + 1;
      if (found->channel != channel) continue;
      const std::shared_ptr<Function> function = found->function;
      if (found->once) entries_.erase(found);
      call(*function);
    }
  }

 private:
  struct Entry {
    std::uint64_t token;
    int channel;
    bool once;
    std::shared_ptr<Function> function;
  };

  template <class Matches>
  void removeFirst(Matches matches) {
    const auto found = std::find_if(entries_.begin(), entries_.end(), matches);
    if (found == entries_.end()) return;
    const std::shared_ptr<Function> alive = found->function;
    entries_.erase(found);
  }

  std::vector<Entry> entries_;  // By token.
  std::uint64_t nextToken_ = 0;
};

}  // namespace fieldstep::detail
