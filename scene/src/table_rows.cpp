#include "scene/src/table_rows.h"

#include "layouts/src/support/suggest.h"
#include "layouts/src/support/text.h"
#include "scene/src/column_names.h"
#include "scene/src/input_file.h"
#include "scene/src/input_limits.h"

namespace fieldstep::detail {

const TableColumns* TableKind::orderOf(std::size_t count) const {
  const auto found = std::find_if(orders.begin(), orders.end(),
                                  [&](const TableColumns& order) { return order.size() == count; });
  return found != orders.end() ? &*found : nullptr;
}

std::string_view TableKind::attributeCalled(std::string_view name) const {
  const std::vector<std::string>& all = advice.options.attributes;
  auto found = std::ranges::find(all, name);
  if (found == all.end()) found = std::ranges::find(all, toLower(name), toLower);
  return found != all.end() ? *found : std::string_view();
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
  const char* name = nameOf(column).data();
  if (column == TableColumn::Groups &&
      !(value >= 0 && value <= kAllGroups && value == std::floor(value))) {
    refuse(name, "a whole number from 0 to 4294967295", value);
  }
  requireFinite(name, value);
  if (column < TableColumn::Mass) return value;
  try {
    forEachAttribute([&]<class A>(A) {
      if (column == kColumnOf<A>) A::check(static_cast<ValueOf<A>>(value));
    });
  } catch (const ParameterError& error) {
    throw ParameterError(name, std::string(error.problem()));
  }
  return value;
}

std::string describeFault(const ParameterError& error) {
  if (std::ranges::count(kColumns, error.name(), &ColumnTraits::name) == 0) return error.what();
  return "column " + quote(error.name()) + ' ' + std::string(error.problem());
}

void prepareForRows(const std::filesystem::path& path, const RowSink& sink, const TableRow& columns,
                    std::size_t rows) {
  if (const auto shortfall = memoryShortfall(static_cast<double>(rows) * kBytesPerBody)) {
    failIn(path, "a table of " + std::to_string(rows) + " rows " + *shortfall);
  }
  sink.reserve(columns, rows);
}

namespace {

void checkOptions(const TableKind& kind) {
  const TableOptions& options = kind.advice.options;
  if (!options.columns.empty() && !options.headers.empty()) {
    throw ParameterError("columns", "must go by their order or by their headers, and not both");
  }
  std::vector<std::string_view> known{"skip"};
  for (const TableColumn column : kind.columns) known.push_back(nameOf(column));
  known.insert(known.end(), options.attributes.begin(), options.attributes.end());
  std::vector<std::string> names = options.columns;
  for (const auto& [name, header] : options.headers) names.push_back(name);
  std::erase(names, "skip");
  TableRow seen;
  for (const std::string& name : names) {
    const std::optional<Meaning> meaning = meaningOf(name);
    if (!meaning && !kind.attributeCalled(name).empty()) continue;
    if (!meaning || meaning->hasOtherUnit || !kind.holds(meaning->column)) {
      throw ParameterError("columns", "cannot have " + quote(name) + suggest(name, known));
    }
    if (seen.has(meaning->column)) throw ParameterError("columns", "has " + quote(name) + " twice");
    seen.set(meaning->column, 0);
  }
  for (const TableColumn axis : {TableColumn::X, TableColumn::Y, TableColumn::Z}) {
    if (options.columns.empty() || seen.has(axis)) continue;
    throw ParameterError("columns", "must have " + quote(nameOf(axis)));
  }
}

}  // namespace

void readRows(const std::filesystem::path& path, const TableKind& kind, const RowSink& sink) {
  checkOptions(kind);
  const bool isNpy = toLower(path.extension().string()) == ".npy";
  (isNpy ? readNpyRows : readCsvRows)(path, kind, sink);
}

}  // namespace fieldstep::detail
