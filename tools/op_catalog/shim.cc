// Lists the ops that are registered in the running Paddle, as JSON.
// probe.py builds it against the wheel and loads it with ctypes.

#include <iomanip>
#include <limits>
#include <map>
#include <sstream>

#include "paddle/fluid/pir/dialect/operator/interface/op_yaml_info.h"
#include "paddle/fluid/pir/dialect/operator/ir/op_onednn_dialect.h"
#include "paddle/pir/include/core/ir_context.h"

namespace {

using Names = std::vector<std::string>;

// Every trait and interface, by name.
std::map<std::string, pir::TypeId> concepts;

template <class Items, class Write>
void WriteList(std::ostream& out, const Items& items, Write write) {
  const char* separator = "";
  out << '[';
  for (const auto& item : items) {
    out << separator;
    write(item);
    separator = ",";
  }
  out << ']';
}

void WriteNames(std::ostream& out, const Names& names) {
  WriteList(out, names, [&](const auto& name) { out << std::quoted(name); });
}

void WriteValue(std::ostream& out, pir::Attribute value) {
  if (auto text = value.dyn_cast<pir::StrAttribute>()) {
    out << std::quoted(text.AsString());
  } else if (auto flag = value.dyn_cast<pir::BoolAttribute>()) {
    out << flag.data();
  } else if (auto i32 = value.dyn_cast<pir::Int32Attribute>()) {
    out << i32.data();
  } else if (auto i64 = value.dyn_cast<pir::Int64Attribute>()) {
    out << i64.data();
  } else if (auto f32 = value.dyn_cast<pir::FloatAttribute>()) {
    out << f32.data();
  } else if (auto f64 = value.dyn_cast<pir::DoubleAttribute>()) {
    out << f64.data();
  } else if (auto array = value.dyn_cast<pir::ArrayAttribute>()) {
    WriteList(out, array.AsVector(), [&](auto item) { WriteValue(out, item); });
  } else {
    throw std::runtime_error("a oneDNN default is of a kind that shim.cc cannot write");
  }
}

void WriteSignature(std::ostream& out, const OpInfoTuple& info) {
  const auto& [inputs, attributes, outputs, runtime, legacy_name] = info;
  out << "{\"operands\":";
  WriteList(out, inputs, [&](const auto& input) {
    out << '[' << std::quoted(input.name) << ',' << std::quoted(input.type_name) << ','
        << input.optional << ',' << input.is_mutable_attribute << ']';
  });
  out << ",\"attributes\":";
  WriteList(out, attributes, [&](const auto& attribute) {
    WriteNames(out, {attribute.name, attribute.type_name, attribute.data_type});
  });
  out << ",\"results\":";
  WriteList(out, outputs, [&](const auto& output) {
    out << '[' << std::quoted(output.name) << ',' << std::quoted(output.type_name) << ','
        << output.optional << ',' << output.intermediate << ']';
  });
  out << ",\"inplace\":";
  WriteList(out, runtime.inplace, [&](const auto& pair) {
    WriteNames(out, {pair.first, pair.second});
  });
  out << ",\"shape_function\":" << std::quoted(runtime.infer_meta_func);
  out << ",\"shape_arguments\":";
  WriteNames(out, runtime.infer_meta_param);
  out << ",\"extra_defaults\":";
  const auto& defaults = runtime.extra_args_default_value;
  WriteList(out, runtime.extra_args, [&](const auto& name) {
    out << '[' << std::quoted(name) << ',';
    if (defaults.count(name)) {
      WriteValue(out, defaults.at(name));
    } else {
      out << "null";
    }
    out << ']';
  });
  out << '}';
}

void WriteOp(std::ostream& out, pir::OpInfo op) {
  Names traits, interfaces;
  for (const auto& [name, id] : concepts) {
    if (op.HasTrait(id)) traits.push_back(name);
    if (op.HasInterface(id)) interfaces.push_back(name);
  }
  out << "{\"name\":" << std::quoted(op.name()) << ",\"traits\":";
  WriteNames(out, traits);
  out << ",\"interfaces\":";
  WriteNames(out, interfaces);
  out << ",\"signature\":";
  if (auto* described = op.GetInterfaceImpl<paddle::dialect::OpYamlInfoInterface>()) {
    WriteSignature(out, described->get_op_info_(op.name()));
  } else {
    out << "null";
  }
  out << '}';
}

}  // namespace

extern "C" void add_concept(const char* name, void* type_id) {
  concepts.emplace(name, pir::TypeId::RecoverFromVoidPointer(type_id));
}

extern "C" const char* registered_ops() {
  static std::string json;
  auto* context = pir::IrContext::Instance();
  context->GetOrRegisterDialect<paddle::dialect::OneDNNOperatorDialect>();
  std::ostringstream out;
  out << std::boolalpha << std::setprecision(std::numeric_limits<double>::max_digits10);
  WriteList(out, context->registered_op_info_map(),
            [&](const auto& entry) { WriteOp(out, entry.second); });
  json = out.str();
  return json.c_str();
}
