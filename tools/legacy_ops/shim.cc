// Prints what Paddle 3's ops, operands and attributes were called in the legacy format, one fact a line.

#include <sstream>
#include <vector>

#include "paddle/fluid/ir_adaptor/translator/op_compat_info.h"

extern "C" const char* legacy_names() {
  static std::string text;
  auto& names = paddle::translator::OpNameNormalizer::instance();
  std::ostringstream out;
  for (const auto& [legacy, name] : names.GetOpNameMappings()) out << "op " << legacy << ' ' << name << '\n';
  for (const auto& [op, arguments] : names.GetOpArgNameMappings())
    for (const auto& [name, legacy] : arguments) out << "argument " << op << ' ' << name << ' ' << legacy << '\n';
  for (const auto& [op, attributes] : names.GetOpMutableAttributeInfos())
    for (const auto& [name, slots] : attributes)
      for (const auto& slot : slots) out << "slot " << op << ' ' << name << ' ' << slot << '\n';
  text = out.str();
  return text.c_str();
}
