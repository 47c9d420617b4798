#include "scene/src/table_header.h"

#include "layouts/src/support/text.h"
#include "layouts/src/support/warn.h"
#include "scene/src/column_names.h"
#include "scene/src/input_file.h"

namespace fieldstep::detail {
namespace {

using enum TableColumn;

bool isLabelName(std::string_view cell) {
  const std::string name = toLower(cell);
  return name == "id" || name == "index" || name == "name" || name == "instance" ||
         name == "species" || name.starts_with("unnamed: 0");
}

/// What people call a first column that numbers the rows.
bool isCounterName(std::string_view cell) {
  constexpr std::string_view kNames[] = {"#",   "i",   "idx",    "n",    "no",       "no.",    "nr",
                                         "nr.", "row", "number", "body", "particle", "level_0"};
  const std::string name = toLower(cell);
  return std::count(std::begin(kNames), std::end(kNames), name) != 0 || name.ends_with("_id") ||
         name.ends_with(" id");
}

bool isMomentName(std::string_view cell) {
  const std::string name = toLower(cell);
  return name == "step" || name == "time" || name == "timestep";
}

bool isSameName(std::string_view a, std::string_view b) {
  const auto plain = [](std::string_view name) {
    return toLower(name.substr(name.starts_with("//") ? 2 : 0));
  };
  return plain(a) == plain(b);
}

/// The user's word comes first, then our own names, and then other programs'. A name that is beaten
/// loses its meaning.
std::vector<std::optional<Meaning>> chosenMeanings(const std::vector<std::string_view>& names,
                                                   const TableKind& kind) {
  std::vector<std::optional<Meaning>> meanings = meaningsOf(names);
  for (std::optional<Meaning>& meaning : meanings) {
    const bool isRead = meaning && kind.holds(meaning->column) &&
                        (meaning->rank == 0 || kind.advice.reading == DataReading::AsMeant);
    if (isRead)
      ++meaning->rank;
    else
      meaning.reset();
  }
  for (const auto& [held, header] : kind.advice.options.headers) {
    auto found = std::ranges::find(names, header);
    if (found == names.end()) {
      found = std::ranges::find_if(names,
                                   [&, &name = header](auto own) { return isSameName(own, name); });
    }
    if (found == names.end()) continue;
    std::optional<Meaning>& meaning = meanings[found - names.begin()] = meaningOf(held);
    if (meaning) meaning->rank = 0;
  }
  std::array<std::size_t, kColumnCount> best;
  best.fill(SIZE_MAX);
  for (const auto& meaning : meanings) {
    if (!meaning || meaning->hasOtherUnit) continue;
    std::size_t& rank = best[static_cast<std::size_t>(meaning->column)];
    rank = std::min(rank, meaning->rank);
  }
  for (std::optional<Meaning>& meaning : meanings) {
    if (!meaning) continue;
    const std::size_t rank = best[static_cast<std::size_t>(meaning->column)];
    if (meaning->hasOtherUnit ? rank != SIZE_MAX : meaning->rank != rank) meaning.reset();
  }
  return meanings;
}

std::string listOf(std::span<const std::string_view> names) {
  constexpr std::size_t kMostListed = 12;
  std::string text;
  for (const std::string_view name : names.first(std::min(names.size(), kMostListed))) {
    text += (text.empty() ? "" : ", ") + quote(name);
  }
  return names.size() > kMostListed
             ? text + " and " + std::to_string(names.size() - kMostListed) + " more"
             : text;
}

/// Marks the unknown names that may stand for a column which the table lacks.
void findSlips(std::span<Place> places, const std::vector<std::string_view>& names,
               const TableKind& kind) {
  const TableRow seen = columnsAt(places);
  for (Place& place : places) {
    for (const TableColumn column : kind.columns) {
      if (place.use != Place::Use::Unknown || seen.has(column)) continue;
      if (isNearMiss(place.name, column, names)) place = {Place::Use::Slip, column, place.name};
    }
  }
}

void requireWholeVectors(std::span<const Place> places, const std::string& remedy,
                         const FailWith& fail) {
  const TableRow seen = columnsAt(places);
  const bool hasRotation = seen.hasAny({Qx, Qy, Qz, Qw});
  for (const TableColumn column : {X, Y, Z, Qx, Qy, Qz, Qw}) {
    if (seen.has(column) || (column > Z && !hasRotation)) continue;
    for (const Place& place : places) {
      if (place.use == Place::Use::Slip && place.column == column) fail(describeSlip(place));
    }
    fail("column " + quote(nameOf(column)) + " is missing" + remedy);
  }
}

/// `names` has what each place is called. An exact name comes before one in another case.
void findAttributes(std::span<Place> places, std::span<const std::string_view> names,
                    const TableKind& kind, const FailWith& fail) {
  for (std::size_t at = 0; at < names.size(); ++at) {
    const std::string_view name = kind.attributeCalled(names[at]);
    if (name.empty() || (name != names[at] && std::ranges::count(names, name) != 0)) continue;
    if (std::ranges::count(places, name, &Place::attribute) != 0)
      fail("column " + quote(name) + " appears twice");
    places[at].attribute = name;
    if (places[at].use != Place::Use::Column) places[at].use = Place::Use::Label;
  }
}

}  // namespace

double Place::attributeOf(double cell) const {
  if (isFinite(cell)) return cell;
  throw ParameterError("column", quote(attribute) + " must be finite, but is " + toText(cell));
}

bool isKnownName(std::string_view name) {
  const std::optional<Meaning> meaning = meaningOf(name);
  return isLabelName(name) || isMomentName(name) || toLower(name) == "group" ||
         (meaning && meaning->rank == 0 && !meaning->hasOtherUnit);
}

bool namesPosition(const std::vector<std::string_view>& names, const TableKind& kind) {
  if (names.size() < 3) return false;
  TableRow seen;
  for (const auto& meaning : chosenMeanings(names, kind)) {
    if (meaning && !meaning->hasOtherUnit) seen.set(meaning->column, 0);
  }
  return seen.has(X) && seen.has(Y) && seen.has(Z);
}

bool isUnitOf(TableColumn column, std::string_view text) {
  if (text.size() >= 2 && (text.front() == '(' || text.front() == '[')) {
    text = text.substr(1, text.size() - 2);
  }
  return text.find_first_not_of('-') == std::string_view::npos || text == unitOf(column);
}

std::vector<Place> placesOf(const std::vector<std::string_view>& names, const TableKind& kind,
                            const FailWith& fail) {
  const TableOptions& options = kind.advice.options;
  if (!options.columns.empty()) return listedPlaces(kind, names.size(), fail);
  for (const auto& [held, header] : options.headers) {
    if (std::ranges::any_of(names, [&, &name = header](auto own) { return isSameName(own, name); }))
      continue;
    fail("'columns' names " + quote(header) + ", but the header has " + listOf(names));
  }
  // A run writes the two together. Alone, group may be a slip for groups.
  const bool hasInstance =
      std::any_of(names.begin(), names.end(), [](auto n) { return toLower(n) == "instance"; });
  const std::vector<std::optional<Meaning>> meanings = chosenMeanings(names, kind);
  const auto skipped = options.headers.find("skip");
  std::vector<Place> places;
  TableRow seen;
  bool anyNamed = false;  // pandas leaves its index, the first columns, unnamed.
  for (const std::string_view name : names) {
    const std::optional<Meaning>& meaning = meanings[places.size()];
    Place& place = places.emplace_back(Place{.name = name});
    anyNamed |= !name.empty();
    if (meaning && meaning->hasOtherUnit) {
      place = {Place::Use::Slip, meaning->column, name};
    } else if (meaning) {
      if (seen.has(meaning->column))
        fail("column " + quote(nameOf(meaning->column)) + " appears twice");
      seen.set(meaning->column, 0);
      place = {Place::Use::Column, meaning->column, nameOf(meaning->column), meaning->scale};
    } else if (!anyNamed ||
               (skipped != options.headers.end() && isSameName(name, skipped->second)) ||
               isLabelName(name) || (places.size() == 1 && isCounterName(name)) ||
               (hasInstance && toLower(name) == "group")) {
      place.use = Place::Use::Label;
    } else if (isMomentName(name)) {
      place.use = Place::Use::Moment;
    } else if (!name.empty()) {
      place.use = Place::Use::Unknown;
    }
  }
  std::vector<std::string_view> called = names;
  for (const auto& [held, header] : options.headers) {
    if (held == "skip" || meaningOf(held)) continue;
    std::ranges::replace(called, held, "");
    const auto own = std::ranges::find_if(
        names, [&, &name = header](auto one) { return isSameName(one, name); });
    called[own - names.begin()] = held;
  }
  findAttributes(places, called, kind, fail);
  if (options.headers.empty()) findSlips(places, names, kind);
  requireWholeVectors(places, ". The header has " + listOf(names) + "; " + kColumnsRemedy, fail);
  return places;
}

std::vector<Place> listedPlaces(const TableKind& kind, std::size_t width, const FailWith& fail) {
  const std::vector<std::string>& names = kind.advice.options.columns;
  if (width < names.size()) {
    fail("'columns' lists " + std::to_string(names.size()) + ", but a row has " +
         std::to_string(width));
  }
  std::vector<Place> places(width, {Place::Use::Unknown});
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::optional<Meaning> meaning = meaningOf(names[i]);
    places[i] = meaning ? Place{Place::Use::Column, meaning->column, nameOf(meaning->column),
                                meaning->scale}
                        : Place{Place::Use::Label};
  }
  findAttributes(places, std::vector<std::string_view>(names.begin(), names.end()), kind, fail);
  requireWholeVectors(places, " from 'columns'", fail);
  return places;
}

std::vector<Place> placesInOrder(const TableColumns& order) {
  std::vector<Place> places;
  places.reserve(order.size());
  for (const TableColumn column : order) {
    places.push_back({Place::Use::Column, column, nameOf(column)});
  }
  return places;
}

TableRow columnsAt(std::span<const Place> places) {
  TableRow row;
  for (const Place& place : places) {
    if (place.use == Place::Use::Column) row.set(place.column, 0);
    if (!place.attribute.empty()) row.attributeNames.push_back(place.attribute);
  }
  return row;
}

std::string describeSlip(const Place& place) {
  if (!meaningOf(place.name)) {
    return "unknown column " + quote(place.name) + "; did you mean " + quote(nameOf(place.column)) +
           "? If not, rename it, or say what the columns hold with the scene's 'columns'";
  }
  const std::string unit(unitOf(place.column));
  return "column " + quote(place.name) +
         (unit.empty() ? " takes no unit" : " must be in " + unit + "; convert its values");
}

std::string describeSeveralMoments(std::string_view name) {
  return "column " + quote(name) +
         " changes, so this is a trajectory of several steps; keep the rows of one step, or write "
         "the final state alone by leaving out --every";
}

void warnOfSkippedColumns(const std::filesystem::path& path, std::span<const Place> places) {
  std::vector<std::string_view> names;
  std::size_t unnamed = 0;
  for (const Place& place : places) {
    if (place.use != Place::Use::Unknown && place.use != Place::Use::Slip) continue;
    if (place.name.empty())
      ++unnamed;
    else
      names.push_back(place.name);
  }
  if (!names.empty()) {
    warn(path.string() + ": skipped the unknown column" + (names.size() > 1 ? "s " : " ") +
         listOf(names));
  }
  if (unnamed != 0) {
    warn(path.string() + ": skipped the last " +
         (unnamed > 1 ? std::to_string(unnamed) + " columns" : "column") + "; " + kColumnsRemedy);
  }
}

}  // namespace fieldstep::detail
