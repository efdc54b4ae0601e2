#include "analyzer/targets/script/call_graph.h"

#include <algorithm>

#include "analyzer/source/override.h"

namespace scriptlint::script {
namespace {

/// A `Frame` that is cheap to make, as few chains lead to a finding.
struct Link {
  std::string_view name;
  Span from;
};

std::vector<Frame> frames_of(const std::vector<Link>& chain) {
  std::vector<Frame> frames;
  frames.reserve(chain.size());
  for (const Link& link : chain) frames.push_back({std::string(link.name), link.from});
  return frames;
}

struct Reached {
  const Report* report;
  std::vector<Frame> chain;
};

class UnitSet {
 public:
  /// Gives false if it was there already.
  bool insert(const Unit& unit) {
    if (unit.index >= members_.size()) members_.resize(2 * unit.index + 1);
    if (members_[unit.index]) return false;
    members_[unit.index] = true;
    return true;
  }

 private:
  std::vector<bool> members_;
};

class Walk {
 public:
  Walk(const std::vector<const Unit*>& entry_points, ScriptResult& result)
      : entry_points_(entry_points), result_(result) {}

  std::vector<Reached> run(const Unit& root) && {
    visit(root, {}, true);
    // What only an uncertain edge leads to comes last, so that a certain way to it wins.
    while (!uncertain_.empty()) {
      const Unit* unit = uncertain_.back();
      uncertain_.pop_back();
      visit(*unit, {}, false);
    }
    return std::move(reached_);
  }

 private:
  void visit(const Unit& unit, Span from, bool is_certain) {
    if (!seen_.insert(unit)) return;
    const size_t depth = chain_.size();
    const Link caller = depth > 0 ? chain_.back() : Link();
    enter(unit, from);
    for (const Report& report : unit.reports) take(unit, report, is_certain);
    for (const Doubt& doubt : unit.doubts) add_doubt(doubt);
    for (const Pitfall& pitfall : unit.pitfalls) {
      const bool is_of_running = pitfall.kind >= Pitfall::Kind::TensorAsInt;
      if (is_certain && (is_of_running || !may_be_folded_)) result_.pitfalls.push_back(pitfall);
    }

    for (const Unit::Edge& edge : unit.edges) {
      if (edge.is_certain) {
        const Override folded(may_be_folded_, may_be_folded_ || edge.may_be_folded);
        visit(*edge.target, edge.span, is_certain);
      } else {
        uncertain_.push_back(edge.target);
      }
    }
    chain_.resize(depth);
    if (depth > 0) chain_.back() = caller;
  }

  /// A method stands in for its class in the chain.
  void enter(const Unit& unit, Span from) {
    if (unit.name.empty()) return;
    if (!chain_.empty() && !from && unit.name.starts_with(chain_.back().name)) {
      chain_.back().name = unit.name;
    } else {
      chain_.push_back({unit.name, chain_.empty() ? Span() : from});
    }
  }

  void take(const Unit& unit, const Report& report, bool is_certain) {
    if (report.needs_python_caller && std::ranges::count(entry_points_, &unit) == 0) return;
    if (is_certain) {
      reached_.push_back({&report, frames_of(chain_)});
    } else if (report.finding.is_refusal) {
      add_doubt({"this is refused unless a test that we cannot decide drops it",
                 report.finding.span, Doubt::Kind::PossibleRefusal});
    }
  }

  void add_doubt(const Doubt& doubt) {
    std::vector<Doubt>& doubts = result_.outcome.doubts;
    if (std::ranges::find(doubts, doubt) == doubts.end()) doubts.push_back(doubt);
  }

  const std::vector<const Unit*>& entry_points_;
  ScriptResult& result_;
  UnitSet seen_;
  bool may_be_folded_ = false;
  std::vector<const Unit*> uncertain_;
  std::vector<Link> chain_;
  std::vector<Reached> reached_;
};

/// The uses in the code that `unit` calls. A method that is compiled but never called is not saved.
void add_uses(const Unit& unit, std::vector<Link>& chain, UnitSet& seen, std::vector<Use>& uses) {
  if (!seen.insert(unit)) return;
  for (const Use& use : unit.uses) uses.push_back({use.kind, use.span, frames_of(chain)});
  for (const Unit::Edge& edge : unit.edges) {
    if (!edge.is_certain || !edge.span) continue;
    chain.push_back({edge.target->name, edge.span});
    add_uses(*edge.target, chain, seen, uses);
    chain.pop_back();
  }
}

bool repeats(const Report& report, const Report& earlier) {
  if (report.cause && report.cause == earlier.cause) return true;
  // What refused code would do if it ran is beside the point.
  if (!report.finding.is_refusal && earlier.finding.is_refusal &&
      earlier.finding.span.contains(report.finding.span))
    return true;
  return report.finding.span == earlier.finding.span &&
         report.finding.facts.type() == earlier.finding.facts.type();
}

}  // namespace

void collect_findings(const Unit& root, const std::vector<const Unit*>& entry_points,
                      ScriptResult& result) {
  std::vector<Reached> reached = Walk(entry_points, result).run(root);
  std::ranges::sort(reached, {}, [](const Reached& item) {
    return std::pair(!item.report->finding.is_refusal, item.report->order);
  });
  UnitSet called;
  for (const Unit* unit : entry_points) {
    std::vector<Link> chain{{unit->name, {}}};
    add_uses(*unit, chain, called, result.uses);
  }
  std::vector<const Report*> kept;
  for (Reached& item : reached) {
    if (std::ranges::any_of(kept,
                            [&](const Report* earlier) { return repeats(*item.report, *earlier); }))
      continue;
    kept.push_back(item.report);
    result.outcome.findings.push_back(item.report->finding);
    result.outcome.findings.back().chain = std::move(item.chain);
  }
}

}  // namespace scriptlint::script
