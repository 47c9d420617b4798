#include "scene/src/table_rows.h"

#include "layouts/src/ball.h"
#include "layouts/src/text.h"
#include "scene/src/input_file.h"
#include "scene/src/input_limits.h"

namespace fieldstep::detail {

const TableColumns* TableKind::orderOf(std::size_t count) const {
  const auto found = std::find_if(orders.begin(), orders.end(),
                                  [&](const TableColumns& order) { return order.size() == count; });
  return found != orders.end() ? &*found : nullptr;
}

std::string TableKind::describeOrders() const {
  std::string text;
  for (const TableColumns& order : orders) {
    if (!text.empty()) text += " or ";
    for (const TableColumn column : order) text.append(nameOf(column)).append(",");
    text.pop_back();
  }
  return text;
}

double checkedCell(TableColumn column, double value) {
  using enum TableColumn;
  const char* name = nameOf(column).data();
  switch (column) {
    case Mass: checkMass(value); break;
    case LinearDamping: requireNonNegative(name, value); break;
    case Radius: checkRadius(value); break;
    case Friction: checkContact({.friction = value}); break;
    case Restitution: checkContact({.restitution = value}); break;
    case Groups:
      if (value >= 0 && value <= kAllGroups && value == std::floor(value)) break;
      refuse(name, "a whole number from 0 to 4294967295", value);
    default: requireFinite(name, value);
  }
  return value;
}

std::string describeFault(const ParameterError& error) {
  if (std::count(kColumnNames.begin(), kColumnNames.end(), error.name()) == 0) return error.what();
  return "column " + quote(error.name()) + ' ' + std::string(error.problem());
}

void prepareForRows(const std::filesystem::path& path, const RowSink& sink, const TableRow& columns,
                    std::size_t rows) {
  if (const auto shortfall = memoryShortfall(static_cast<double>(rows) * kBytesPerBody)) {
    failIn(path, "a table of " + std::to_string(rows) + " rows " + *shortfall);
  }
  sink.reserve(columns, rows);
}

void readRows(const std::filesystem::path& path, const TableKind& kind, const RowSink& sink) {
  const bool isNpy = toLower(path.extension().string()) == ".npy";
  (isNpy ? readNpyRows : readCsvRows)(path, kind, sink);
}

}  // namespace fieldstep::detail
