#pragma once

// How values are written into the page. page/recording.js reads them.

#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include "fieldstep/rotation.h"

namespace fieldstep::cli {

using Json = nlohmann::json;

std::string toBase64(std::string_view bytes);
/// As far as the first letter that is not a digit.
std::string fromBase64(std::string_view text);

template <class T>
std::string_view bytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <class T>
std::string packed(const std::vector<T>& values) {
  return toBase64(bytesOf(values));
}

/// Clamped, so that the page's arithmetic stays finite.
float toFloat(double value);

Json toJson(Vec3 vector);
Json toJson(const Pose& pose);

/// Safe inside a <script> element, whatever its strings hold.
std::string toScriptText(const Json& value);

/// A JSON array of limited size.
class BoundedList {
 public:
  explicit BoundedList(std::size_t bytes) : bytesLeft_(bytes) {}

  /// False if it does not fit.
  bool add(Json item);
  const Json& items() const { return items_; }
  std::size_t bytesLeft() const { return bytesLeft_; }

 private:
  Json items_ = Json::array();
  std::size_t bytesLeft_;
};

/// Sentences that tell the reader what the page leaves out.
class Omissions {
 public:
  /// Says nothing if all are shown.
  void count(std::size_t shown, std::size_t all, const std::string& things);
  void add(std::string sentence) { sentences_.push_back(std::move(sentence)); }
  const std::vector<std::string>& sentences() const { return sentences_; }

 private:
  std::vector<std::string> sentences_;
};

}  // namespace fieldstep::cli
