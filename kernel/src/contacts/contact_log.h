#pragma once

#include "kernel/src/state/contact.h"

namespace fieldstep::detail {

/// Gathers the contacts of one kind over the substeps of a step.
class ContactLog {
 public:
  explicit ContactLog(std::pmr::memory_resource& memory) : logged_(memory), fresh_(memory) {}

  /// `before` are the contacts at the start of the step, and must last through it.
  void beginStep(const ContactList& before);

  /// The contacts from whose forces the next substep starts.
  const ContactList& latest() const { return hasLogged_ ? logged_ : *before_; }

  /// Overwrite these with what touches now, and then call `logFresh`.
  ContactList& fresh() { return fresh_; }
  /// Earlier contacts that are not among them stay, with no force.
  void logFresh();
  /// Adds contacts that are not in the log. `before` already has them.
  void logWoken(const ContactList& contacts);

  /// `active` becomes `previous`, and the log and the `others` become `active`.
  void endStep(std::initializer_list<const ContactList*> others, ContactList& previous,
               ContactList& active);

 private:
  const ContactList* before_ = nullptr;
  bool hasLogged_ = false;
  ContactList logged_;
  ContactList fresh_;
};

/// Finds the contacts of keys that never fall.
class ContactCursor {
 public:
  using Key = decltype(Contact().key());

  ContactCursor(const ContactList& contacts, const Key& first)
      : next_(std::to_address(
            std::partition_point(contacts.begin(), contacts.end(),
                                 [&](const Contact& one) { return one.key() < first; }))),
        end_(contacts.data() + contacts.size()) {}

  std::span<const Contact> find(const Key& key) {
    while (next_ != end_ && next_->key() < key) ++next_;
    const Contact* last = next_;
    while (last != end_ && last->key() == key) ++last;
    return {next_, last};
  }

 private:
  const Contact* next_;
  const Contact* end_;
};

}  // namespace fieldstep::detail
