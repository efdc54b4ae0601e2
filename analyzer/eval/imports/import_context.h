#pragma once

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/language/frames.h"

namespace scriptlint::eval {

/// Until the end of the block, the running code is an import's. That is no part of whatever
/// happened to need it first: it has its own budget, and sees none of the other's guesses.
class ImportContext {
 public:
  explicit ImportContext(Interpreter& in);
  ~ImportContext();
  ImportContext(const ImportContext&) = delete;
  ImportContext& operator=(const ImportContext&) = delete;

 private:
  Interpreter& in_;
  bool is_outermost_;
  Budget budget_;
  std::unordered_map<uint64_t, Value> solutions_;
  Override<Span> place_;
  Override<bool> importing_;
  Override<bool> speculating_;
  Override<bool> trying_;
  Override<Span> fallible_;
  Override<size_t> depth_;
  Override<OpenLoop> loop_;
  Override<Checkpoint*> checkpoint_;
  Override<std::vector<std::pair<uint64_t, bool>>> trial_answers_;
};

}  // namespace scriptlint::eval
