#pragma once

#include <utility>

namespace scriptlint {

template <class Signature>
class FunctionRef;

/// A callback that is only borrowed, so that unlike `std::function` it never allocates. It is
/// C++26's `std::function_ref`.
template <class Result, class... Parameters>
class FunctionRef<Result(Parameters...)> {
 public:
  template <class Callable>
  // NOLINTNEXTLINE(google-explicit-constructor): as `std::function` converts.
  FunctionRef(const Callable& callable)
      : callable_(&callable), call_([](const void* erased, Parameters... arguments) -> Result {
          return (*static_cast<const Callable*>(erased))(std::forward<Parameters>(arguments)...);
        }) {}

  Result operator()(Parameters... arguments) const {
    return call_(callable_, std::forward<Parameters>(arguments)...);
  }

 private:
  const void* callable_;
  Result (*call_)(const void*, Parameters...);
};

}  // namespace scriptlint
