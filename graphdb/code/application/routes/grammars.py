"""What the nodes of the Kotlin, Java, Swift, Go, JavaScript and TypeScript grammars are."""

from __future__ import annotations

from graphdb.code import parsing
from graphdb.code.languages.core.walker import Walker, words

Places = tuple[str | int, str | int]  # Of two children, as `part` takes them.

_WALKERS = {
    "kt": ("kotlin", "KotlinWalker"),
    "java": ("java", "JavaWalker"),
    "swift": ("swift_syntax", "SwiftWalker"),
    "go": ("go_syntax", "GoWalker"),
    "ts": ("javascript", "TypeScriptWalker"),
    "mts": ("javascript", "TypeScriptWalker"),
    "cts": ("javascript", "TypeScriptWalker"),
    "tsx": ("javascript", "TsxWalker"),
}

NAMES = words(
    "identifier simple_identifier shorthand_property_identifier this this_expression "
    "self_expression"
)
TYPES = words(
    "user_type nullable_type optional_type type_annotation type_identifier generic_type "
    "scoped_type_identifier qualified_type"
)
DECORATORS = words("annotation marker_annotation decorator")
SKIPPED = DECORATORS | TYPES | words("modifiers import import_declaration package_header")
STRINGS = words(
    "string template_string string_literal multiline_string_literal line_string_literal "
    "interpreted_string_literal raw_string_literal"
)
HOLES = words("interpolation interpolated_expression template_substitution")
SUMS = words("binary_expression additive_expression")
WRAPPERS = words(
    "parenthesized_expression await_expression try_expression as_expression non_null_expression "
    "satisfies_expression unary_expression postfix_expression prefix_expression expression_list "
    "directly_assignable_expression literal_element class_literal cast_expression"
)
# Owner and name.
MEMBERS: dict[str, Places] = {
    "member_expression": ("object", "property"),
    "field_access": ("object", "field"),
    "selector_expression": ("operand", "field"),
    "navigation_expression": (0, -1),
    "method_reference": (0, -1),
}
# Callee and arguments.
CALLS: dict[str, Places] = {
    "call_expression": (0, "arguments"),
    "new_expression": ("constructor", "arguments"),
    "method_invocation": ("name", "arguments"),
    "object_creation_expression": ("type", "arguments"),
    "constructor_invocation": (0, "arguments"),
    "constructor_expression": (0, "arguments"),
    "composite_literal": ("type", "body"),
}
GROUPS = words("object array array_literal collection_literal element_value_array_initializer")
PAIRS = words("pair value_argument element_value_pair keyed_element spread_element")
CLASSES = words(
    "class class_declaration abstract_class_declaration interface_declaration object_declaration "
    "enum_declaration record_declaration protocol_declaration type_spec"
)
BASES = words(
    "superclass super_interfaces class_heritage inheritance_specifier delegation_specifiers"
)
LAMBDAS = words("arrow_function lambda_literal lambda_expression func_literal")
FUNCTIONS = LAMBDAS | words(
    "function_declaration function_expression method_declaration method_definition "
    "constructor_declaration init_declaration protocol_function_declaration"
)
BODIES = words("function_body statements computed_property getter lambda_literal")
PARAMETER_LISTS = words("function_value_parameters lambda_parameters")
PARAMETERS = words(
    "parameter formal_parameter required_parameter optional_parameter parameter_declaration "
    "identifier assignment_pattern object_pattern variable_declaration"
)
ASSIGNMENTS = words(
    "assignment assignment_expression augmented_assignment_expression assignment_statement "
    "short_var_declaration"
)
VARIABLES = words(
    "variable_declarator property_declaration class_parameter const_spec var_spec "
    "field_declaration field_definition public_field_definition"
)
RETURNS = words("return_statement return_expression control_transfer_statement")


def walker(path: str) -> type[Walker]:
    """The analyzer's, for its grammar and its repairs."""
    suffix = path.rpartition(".")[2].lower()
    module, name = _WALKERS.get(suffix, ("javascript", "ModuleWalker"))
    found: type[Walker] = getattr(parsing.load(f"languages.{module}"), name)
    return found
