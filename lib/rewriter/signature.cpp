#include <bit>

#include "rewriter/passes.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

using clang::QualType;

std::optional<Number> number_of(const clang::ASTContext& ast, QualType type) {
  if (type->isBooleanType()) return Number::boolean;
  if (!type->isIntegerType() && !type->isRealFloatingType()) return std::nullopt;
  const std::uint64_t bits = ast.getTypeSize(type);
  if (bits > 64) return std::nullopt;
  if (type->isRealFloatingType()) {
    return bits == 16 ? Number::f16 : bits == 32 ? Number::f32 : Number::f64;
  }
  const int is_unsigned = type->isSignedIntegerOrEnumerationType() ? 0 : 1;
  return static_cast<Number>(1 + 2 * std::countr_zero(bits / 8) + is_unsigned);
}

const clang::NamedDecl* name_giver(const clang::RecordDecl& record) {
  if (record.getIdentifier() != nullptr) return &record;
  return record.getTypedefNameForAnonDecl();
}

std::string code_for(const clang::RecordDecl& record, const Place& place) {
  const clang::NamedDecl* named = name_giver(record);
  if (named == nullptr || record.getParentFunctionOrMethod() != nullptr) {
    refuse(place, "a struct in the function's signature must have a name at file scope");
  }
  const char* keyword = named != &record ? "" : record.isUnion() ? "union " : "struct ";
  return text(keyword, prefix_mark, named->getNameAsString());
}

void describe_into(Declared& declared, const Unit& unit, QualType type, const Place& place) {
  declared.type = describe(unit, type, place);
  const clang::RecordDecl* record = type->getAsRecordDecl();
  declared.provided = record != nullptr && unit.is_from_prelude(*record->getDefinition());
}

Declared value_type(const Unit& unit, QualType type, const Place& place) {
  Declared declared;
  describe_into(declared, unit, type, place);
  declared.spelling = spelling_of(unit, type);
  const clang::RecordDecl* record = type->getAsRecordDecl();
  if (record != nullptr && type->castAs<clang::RecordType>()->hasConstFields()) {
    refuse(place, text('`', declared.spelling, "` has a const member, so it cannot be stored"));
  }
  declared.code = record != nullptr ? code_for(*record, place) : declared.type.name;
  return declared;
}

/// An image can only be handed on from parameter to parameter, so this finds every use.
void find_accessors(const Unit& unit, const clang::ParmVarDecl& image,
                    std::vector<std::string>& names, std::set<const clang::Decl*>& seen) {
  if (!seen.insert(&image).second) return;
  const auto* function = llvm::cast<clang::FunctionDecl>(image.getDeclContext());
  for_each_node(function->getBody(), [&](const clang::Stmt& node) {
    const auto* call = llvm::dyn_cast<clang::CallExpr>(&node);
    const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
    for (unsigned k = 0; callee != nullptr && k < call->getNumArgs(); ++k) {
      const auto* use = llvm::dyn_cast<clang::DeclRefExpr>(call->getArg(k)->IgnoreParenImpCasts());
      if (use == nullptr || use->getDecl() != &image) continue;
      const std::string name = callee->getNameAsString();
      if (!unit.is_built_in(*callee)) {
        find_accessors(unit, *callee->getDefinition()->getParamDecl(k), names, seen);
      } else if (!name.starts_with("get_") && !llvm::is_contained(names, name)) {
        names.push_back(name);
      }
    }
  });
}

void read_image(const Unit& unit, const clang::ParmVarDecl& declaration, Parameter& parameter) {
  // Such as `__read_only image2d_t`.
  const std::string type =
      QualType(declaration.getType().getCanonicalType().getTypePtr(), 0).getAsString();
  parameter.kind = Parameter::Kind::image;
  parameter.spelling = parameter.code = type.substr(2);
  parameter.written = type.starts_with("__write_only");
  if (!type.ends_with("image2d_t") && !type.ends_with("image3d_t") &&
      !type.ends_with("image2d_array_t")) {
    refuse(parameter.place,
           text("parameter `", parameter.name, "` is `", parameter.spelling,
                "`, but an image must be image2d_t, image3d_t or image2d_array_t"));
  }
  std::set<const clang::Decl*> seen;
  find_accessors(unit, declaration, parameter.accessors, seen);
}

/// A Stencil's fields, which only its first parameter can be.
const clang::ConstantArrayType* as_array_of_windows(const Unit& unit,
                                                    const clang::ParmVarDecl& parameter) {
  const auto* array = unit.ast.getAsConstantArrayType(parameter.getOriginalType());
  if (array == nullptr || array->getSize() == 0 || parameter.getFunctionScopeIndex() > 0)
    return nullptr;
  const clang::RecordDecl* view = as_view(unit, array->getElementType());
  return view != nullptr && code_for(*view, {}).ends_with("_window") ? array : nullptr;
}

Parameter read_parameter(const Unit& unit, const clang::ParmVarDecl& declaration) {
  Parameter parameter;
  parameter.name = declaration.getNameAsString();
  const Place& place = parameter.place = unit.place(declaration.getLocation());
  const auto* windows = as_array_of_windows(unit, declaration);
  const QualType type = windows != nullptr ? windows->getElementType() : declaration.getType();
  parameter.spelling = spelling_of(unit, type);

  if (const clang::RecordDecl* view = as_view(unit, type)) {
    const QualType element = view->field_begin()->getType()->getPointeeType();
    parameter.code = code_for(*view, place);
    parameter.kind = parameter.code.ends_with("_window") ? Parameter::Kind::window
                     : parameter.code.ends_with("_line") ? Parameter::Kind::line
                                                         : Parameter::Kind::view;
    if (parameter.kind != Parameter::Kind::view) {
      parameter.element_code = value_type(unit, element, place).code;
    }
    parameter.view_rank = parameter.code.ends_with("_vector_t")   ? 1
                          : parameter.code.ends_with("_matrix_t") ? 2
                                                                  : 3;
    describe_into(parameter, unit, element, place);
    if (windows != nullptr)
      parameter.type = detail::array_type(parameter.type, windows->getSize().getZExtValue());
  } else if (type->isImageType()) {
    read_image(unit, declaration, parameter);
  } else if (type->isSamplerT()) {
    parameter.kind = Parameter::Kind::sampler;
    parameter.code = "sampler_t";
  } else if (type->isPointerType()) {
    const clang::LangAS space = type->getPointeeType().getAddressSpace();
    if (space == clang::LangAS::opencl_global) {
      parameter.kind = Parameter::Kind::global;
    } else if (space == clang::LangAS::opencl_constant) {
      parameter.kind = Parameter::Kind::constant;
    } else if (space == clang::LangAS::opencl_local) {
      parameter.kind = Parameter::Kind::local;
    } else {
      refuse(place, text("parameter `", parameter.name,
                         "` points to private memory. Declare it __global to pass a container"));
    }
    describe_into(parameter, unit, type->getPointeeType(), place);
  } else {
    static_cast<Declared&>(parameter) = value_type(unit, type, place);
  }
  return parameter;
}

}  // namespace

Type describe(const Unit& unit, QualType type, const Place& place) {
  const clang::ASTContext& ast = unit.ast;
  if (type->isVoidType()) return {};
  if (const auto number = number_of(ast, type)) return detail::number_type(*number);
  if (const auto* vector = type->getAs<clang::VectorType>()) {
    return detail::number_type(number_of(ast, vector->getElementType()).value_or(Number::u8),
                               vector->getNumElements());
  }
  if (const clang::ConstantArrayType* array = ast.getAsConstantArrayType(type)) {
    return detail::array_type(describe(unit, array->getElementType(), place),
                              array->getSize().getZExtValue());
  }
  const clang::RecordDecl* record = type->getAsRecordDecl();
  if (record == nullptr || record->getDefinition() == nullptr) {
    refuse(place, text("a value of type `", type.getAsString(), "` cannot come from the host"));
  }

  Type result;
  const clang::NamedDecl* named = name_giver(*record);
  result.name = named != nullptr ? named->getNameAsString() : "struct";
  result.kind = record->isUnion() ? Type::Kind::opaque : Type::Kind::record;
  result.size = ast.getTypeSizeInChars(type).getQuantity();
  result.alignment = ast.getTypeAlignInChars(type).getQuantity();
  if (record->isUnion()) return result;
  for (const clang::FieldDecl* field : record->getDefinition()->fields()) {
    result.members.push_back({field->getNameAsString(), ast.getFieldOffset(field) / 8,
                              describe(unit, field->getType(), place)});
  }
  return result;
}

std::string spelling_of(const Unit& unit, QualType type) {
  clang::Qualifiers qualifiers = type.getLocalQualifiers();
  qualifiers.removeAddressSpace();
  if (const auto* pointer = llvm::dyn_cast<clang::PointerType>(type.getTypePtr())) {
    const QualType element = pointer->getPointeeType();
    return text(clang::Qualifiers::getAddrSpaceAsString(element.getAddressSpace()), ' ',
                spelling_of(unit, element), '*');
  }
  return QualType(type.getTypePtr(), qualifiers.getCVRQualifiers()).getAsString();
}

const clang::RecordDecl* as_view(const Unit& unit, QualType type) {
  const clang::RecordDecl* record = type->getAsRecordDecl();
  const bool is_view = record != nullptr && unit.is_from_prelude(*record) &&
                       record->field_begin()->getType()->isPointerType();
  return is_view ? record : nullptr;
}

void read_signature(const Unit& unit, const clang::FunctionDecl& entry, Module& module) {
  module.entry = entry.getNameAsString();
  module.place = unit.place(entry.getLocation());
  module.result = value_type(unit, entry.getReturnType(), module.place);
  if (const clang::RecordDecl* record = entry.getReturnType()->getAsRecordDecl()) {
    for (const clang::FieldDecl* field : record->getDefinition()->fields()) {
      const clang::RecordDecl* inner = field->getType()->getAsRecordDecl();
      const bool has_name =
          inner != nullptr ? name_giver(*inner) != nullptr : !field->getType()->isArrayType();
      module.member_codes.push_back(has_name ? value_type(unit, field->getType(), module.place).code
                                             : "");
    }
  }
  for (const clang::ParmVarDecl* parameter : entry.parameters()) {
    module.parameters.push_back(read_parameter(unit, *parameter));
  }
}

std::string declaration_of(const Unit& unit, QualType type, const std::string& name) {
  if (type->isPointerType()) {
    return declaration_of(unit, type->getPointeeType(), text("(*", name, ')'));
  }
  if (const clang::ConstantArrayType* array = unit.ast.getAsConstantArrayType(type)) {
    return declaration_of(unit, array->getElementType(),
                          text(name, '[', array->getSize().getZExtValue(), ']'));
  }
  const clang::RecordDecl* record = type->getAsRecordDecl();
  return text(type.getQualifiers().getAsString(), ' ',
              record != nullptr ? code_for(*record, unit.place(record->getLocation()))
                                : describe(unit, type, {}).name,
              ' ', name);
}

void check_layouts(const Unit& unit, const std::vector<const Type*>& visible) {
  for (const clang::Decl* declaration : unit.ast.getTranslationUnitDecl()->decls()) {
    const auto* alias = llvm::dyn_cast<clang::TypedefNameDecl>(declaration);
    if (alias == nullptr) continue;
    for (const Type* host : visible) {
      if (host->kind != Type::Kind::record || alias->getName() != host->name) continue;
      const Place place =
          unit.is_from_prelude(*alias) ? Place{"OSSICLE_STRUCT"} : unit.place(alias->getLocation());
      if (const auto reason = mismatch(*host, describe(unit, alias->getUnderlyingType(), place))) {
        refuse(place, text('`', host->name, "` differs between the host and the device",
                           reason->empty() ? "" : ": ", *reason));
      }
    }
  }
}

}  // namespace ossicle::rewriter
