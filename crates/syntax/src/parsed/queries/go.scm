; Tokens
(identifier) @identifier
(field_identifier) @key
[(type_identifier) (package_identifier) (label_name)] @free
(comment) @comment
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @string
[(int_literal) (float_literal) (imaginary_literal)] @number
[(true) (false) (nil) (iota)] @keyword
((type_identifier) @keyword
  (#match? @keyword "^(any|bool|byte|error|rune|string|uintptr|u?int(8|16|32|64)?|float(32|64)|complex(64|128))$"))
(keyed_element key: (literal_element (identifier) @key))
(composite_literal type: (map_type) body: (_ (keyed_element key: (literal_element (identifier) @identifier))))

; Expressions
(selector_expression field: (_) @member)
(qualified_type name: (_) @member)
(argument_list) @arguments
[(pointer_type) (generic_type) (parenthesized_expression) (composite_literal) (type_elem)] @through
(unary_expression operator: ["&" "*"]) @through
(assignment_statement left: (expression_list (_) @written))
(inc_statement (_) @written)
(dec_statement (_) @written)

; Definitions
(package_clause (package_identifier) @name) @define.package
(function_declaration name: (_) @name result: (_)? @type) @define.function
(method_declaration name: (_) @name result: (_)? @type) @define.function
(method_declaration receiver: (_ (parameter_declaration type: (_) @qualifier)) name: (_) @name)
(function_declaration name: (_) @name result: (parameter_list . (parameter_declaration type: (_) @value)))
(method_declaration name: (_) @name result: (parameter_list . (parameter_declaration type: (_) @value)))
(method_elem name: (_) @name result: (_)? @type) @define.function
(type_spec name: (_) @name) @define.class
(type_spec name: (_) @name type: (struct_type)) @define.struct
(type_spec name: (_) @name type: (interface_type)) @define.interface
(type_spec name: (_) @name type: (struct_type (_ (field_declaration !name type: (_) @base))))
(type_spec name: (_) @name type: (interface_type (type_elem) @base))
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
(short_var_declaration left: (_ (identifier) @name)) @bind.after_once
(short_var_declaration left: (_ . (identifier) @name) right: (_ . (_) @value))
(range_clause left: (_ (identifier) @name) ":=") @bind.after
(receive_statement left: (_ (identifier) @name) ":=") @bind.after
(type_switch_statement alias: (_ (identifier) @name @bind.block) value: (_) @outside)
(parameter_declaration name: (_) @name type: (_) @type) @bind.argument
(variadic_parameter_declaration name: (_) @name) @bind.argument
(function_declaration type_parameters: (_ (type_parameter_declaration name: (_) @name @define.type_parameter)))

; What a syntax error leaves of a definition
(ERROR "func" . (identifier) @name @define.function)
(ERROR "type" . [(identifier) (type_identifier)] @name @define.class)
