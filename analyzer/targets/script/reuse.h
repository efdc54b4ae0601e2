#pragma once

#include "analyzer/targets/script/modules/module_type.h"

/// A file's modules share most of their parts, and a constructor may be run many times. So a
/// `Program` serves one call after another, each of which finds what a new one would.
namespace scriptlint::script {

/// Readies it for another call. False if something that it compiled might now come out otherwise.
bool restart(Program& program);

/// Takes the type that an earlier call made of an instance that no finding could tell from this
/// one. Null if there is none.
std::unique_ptr<ModuleType> take_earlier_type(Program& program, const ModuleType& made);

/// If an earlier call compiled the unit, its reports take their turn as if it were compiled now.
void meet_again(Program& program, const Unit& met);

}  // namespace scriptlint::script
