#include "layouts/src/support/suggest.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "layouts/src/support/text.h"

namespace fieldstep::detail {

std::size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> twoBack(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    twoBack.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min(
          {previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], twoBack[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::string suggest(std::string_view word, std::span<const std::string_view> known) {
  const std::string typed = toLower(word.substr(0, 64));
  // A part of a name, such as "damping", is nearer than two slips, and its start nearer still.
  const std::string stem = typed.size() > 3 ? typed.substr(0, typed.size() - 1) : typed;
  const auto distance = [&](std::string_view name) -> std::size_t {
    const std::size_t slips = editDistance(typed, name);
    if (slips <= 1 && slips < typed.size()) return slips;
    if (name.starts_with(stem)) return 2;
    const bool isPart = typed.size() >= 3 && name.find(typed) != std::string_view::npos;
    return isPart ? 3 : 3 + slips;
  };
  const auto nearest = std::min_element(known.begin(), known.end(),
                                        [&](auto a, auto b) { return distance(a) < distance(b); });

  constexpr std::size_t kMostListed = 60;
  const bool isNear = distance(*nearest) <= 3 + std::min(typed.size(), nearest->size()) / 2 ||
                      (nearest->size() >= 3 && typed.find(*nearest) != std::string::npos);
  std::string text = isNear ? "; did you mean " + quote(*nearest) + '?' : ".";
  if (known.size() > kMostListed) return isNear ? text : "";
  text += " Known: ";
  for (const std::string_view name : known) text.append(name).append(", ");
  text.resize(text.size() - 2);
  return text;
}

}  // namespace fieldstep::detail
