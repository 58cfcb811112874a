; Tokens
(identifier) @identifier
(field_identifier) @key
[(type_identifier) (package_identifier)] @tag
(label_name) @free
(comment) @comment
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @string
[(int_literal) (float_literal) (imaginary_literal)] @number
[(true) (false) (nil) (iota)] @keyword
((type_identifier) @keyword
  (#match? @keyword "^(any|bool|byte|error|rune|string|uintptr|u?int(8|16|32|64)?|float(32|64)|complex(64|128))$"))
(keyed_element key: (literal_element (identifier) @field) @expects)
(composite_literal type: [(map_type) (slice_type) (array_type) (implicit_length_array_type)]
  body: (_ (keyed_element key: (literal_element (identifier) @identifier))))

; Expressions
(selector_expression field: (_) @member)
(qualified_type name: (_) @member)
(argument_list) @arguments
[(pointer_type) (generic_type) (parenthesized_expression) (composite_literal) (type_elem)] @through
(unary_expression operator: ["&" "*"]) @through
(assignment_statement left: (expression_list (_) @written))
(inc_statement (_) @written)
(dec_statement (_) @written)

; Types
(type_arguments) @type_arguments
[(slice_type) (array_type) (implicit_length_array_type) (channel_type)] @list
(array_type length: (_) @aside)
(map_type) @map
(expression_list) @values
[(literal_element) (slice_expression) (parenthesized_type) (type_conversion_expression)] @through
(type_assertion_expression) @last
(index_expression) @index
(unary_expression operator: "<-") @index
(binary_expression) @operator
(composite_literal type: (_) @expects)
(literal_value (literal_element) @element)
(keyed_element value: (literal_element (literal_value)) @element)
(_ parameters: (parameter_list) @inputs)
(_ result: (parameter_list) @values)
(_ result: (_) @result)
(parameter_declaration type: (_) @expects) @declared

; Definitions
(package_clause (package_identifier) @name) @define.package
(function_declaration name: (_) @name result: (_)? @type) @define.function
(method_declaration name: (_) @name result: (_)? @type) @define.function
(method_declaration receiver: (_ (parameter_declaration type: (_) @qualifier)) name: (_) @name)
(method_declaration receiver: (_ (parameter_declaration name: (_) @receiver)))
(method_elem name: (_) @name result: (_)? @type) @define.function
(type_spec name: (_) @name type: (_) @type) @define.class
(type_spec name: (_) @name type: (struct_type)) @define.struct
(type_spec name: (_) @name type: (interface_type)) @define.interface
(type_spec name: (_) @name type: (struct_type (_ (field_declaration !name type: (_) @base))))
(type_spec name: (_) @name type: (interface_type (type_elem) @base))
(field_declaration
  !name type: [(type_identifier) @name (qualified_type name: (_) @name) (generic_type type: (type_identifier) @name)] @type
) @define.embedded
(field_declaration type: (struct_type) @define.struct)
(var_spec type: (struct_type) @define.struct)
(slice_type (struct_type) @define.struct)
(composite_literal type: (struct_type) @define.struct)
(type_alias name: (_) @name type: (_) @type) @define.typedef
(field_declaration name: (_) @name type: (_) @type) @define.member
(type_spec type_parameters: (_ (type_parameter_declaration name: (_) @name @define.type_parameter)))

; Imports
(import_spec path: (_) @module @path)
(import_spec name: (package_identifier) @name path: (_) @module) @define.import_module

; Locals
[(block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement) (expression_case)
 (type_case) (default_case) (communication_case)] @scope
[(func_literal) (function_type)] @function
(var_spec name: (identifier) @name type: (_)? @type) @bind.after
(var_spec . name: (identifier) @name value: (_ . (_) @value))
(const_spec name: (identifier) @name type: (_)? @type) @bind.after
(short_var_declaration left: (_) @name @pattern right: (_) @value) @bind.after_once
(range_clause left: (_) @name @pattern ":=" right: (_) @iterated) @bind.after
(receive_statement left: (_) @name @pattern ":=" right: (_) @value) @bind.after
(type_switch_statement alias: (_ (identifier) @name @bind.block) value: (_) @outside @value)
(parameter_declaration name: (_) @name type: (_) @type) @bind.argument
(variadic_parameter_declaration name: (_) @name @variadic @element type: (_) @type) @bind.argument
(function_declaration type_parameters: (_ (type_parameter_declaration name: (_) @name @define.type_parameter)))

; What a syntax error leaves of a definition
(ERROR "func" . (identifier) @name @define.function)
(ERROR "type" . [(identifier) (type_identifier)] @name @define.class)
