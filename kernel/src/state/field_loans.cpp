#include "kernel/src/state/field_loans.h"

#include "layouts/src/bytes.h"
#include "layouts/src/checks.h"

namespace fieldstep::detail {

void FieldLoans::write(ByteWriter& out) const {
  for (const Loan& loan : inOrder) {
    out(loan.time, loan.interval);
    FieldListAccess::inside(*loan.fields).write(out);
  }
}

void FieldLoans::read(ByteReader& in) {
  while (!in.atEnd()) {
    const auto fields = std::make_shared<FieldList>();
    Loan& loan = inOrder.emplace_back(Loan{fields});
    in(loan.time, loan.interval);
    requireFinite("time", loan.time);
    requirePositive("dt", loan.interval);
    FieldEntries& entries = FieldListAccess::edit(*fields);
    entries.read(in);
    const auto isCustom = [](const FieldEntry& entry) { return entry.field.isCustom(); };
    requireIntact(inOrder.size() <= kMost &&
                      std::none_of(entries.inOrder.begin(), entries.inOrder.end(), isCustom),
                  "lent fields");
  }
}

}  // namespace fieldstep::detail
