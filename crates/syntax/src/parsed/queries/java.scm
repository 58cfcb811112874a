; Tokens
(identifier) @identifier
(type_identifier) @tag
(this) @this
(super) @super
[(line_comment) (block_comment)] @comment
[(string_literal) (character_literal)] @string
(string_interpolation) @code
[(decimal_integer_literal) (hex_integer_literal) (octal_integer_literal) (binary_integer_literal)
 (decimal_floating_point_literal) (hex_floating_point_literal)] @number
[(true) (false) (null_literal) (void_type) (boolean_type) (integral_type) (floating_point_type)] @keyword
((type_identifier) @keyword (#eq? @keyword "var"))
(method_invocation !object name: (_) @free)
(element_value_pair key: (_) @field)
(switch_label (identifier) @shorthand)
(labeled_statement (identifier) @free)
(break_statement (identifier) @free)
(continue_statement (identifier) @free)

; Expressions
(field_access field: (identifier) @member)
(method_invocation object: (_) name: (_) @member)
(method_reference "::" (identifier) @member)
(scoped_identifier name: (_) @scoped)
(scoped_type_identifier (_) (type_identifier) @scoped)
(argument_list) @arguments
[(generic_type) (parenthesized_expression) (cast_expression) (superclass)] @through
(assignment_expression left: (_) @written)
(update_expression (_) @written)

; Types
(method_invocation (type_arguments) @aside)
(generic_type (type_arguments) @type_arguments)
(wildcard) @last
[(array_type) (array_creation_expression)] @list
(array_access) @index
(ternary_expression condition: (_) @aside) @union
[(binary_expression) (unary_expression) (update_expression)] @operator
(binary_expression operator: ["==" "!=" "<" ">" "<=" ">=" "&&" "||"]) @boolean
(instanceof_expression) @boolean
(assignment_expression left: (_) @expects) @through
(local_variable_declaration type: (_) @expects)
(field_declaration type: (_) @expects)
(cast_expression type: (_) @expects)
(annotation name: (_) @expects)
(switch_expression condition: (_) @expects)
[(switch_block) (switch_rule)] @element
(lambda_expression parameters: [(formal_parameters) (inferred_parameters)] @inputs)
(lambda_expression body: (expression) @returned)
(method_declaration type: (_) @result)
(return_statement (_) @returned)

; Definitions
(package_declaration [(identifier) (scoped_identifier)] @name) @define.package
(scoped_identifier) @pattern
(class_declaration name: (_) @name superclass: (_)? @base) @define.class
(class_declaration name: (_) @name interfaces: (_ (type_list (_) @base)))
(record_declaration name: (_) @name) @define.class
(record_declaration name: (_) @name interfaces: (_ (type_list (_) @base)))
(interface_declaration name: (_) @name) @define.interface
(interface_declaration name: (_) @name (extends_interfaces (type_list (_) @base)))
(annotation_type_declaration name: (_) @name) @define.interface
(annotation_type_element_declaration type: (_) @type name: (_) @name) @define.function
(enum_declaration name: (_) @name) @define.enum
(enum_declaration name: (_) @name interfaces: (_ (type_list (_) @base)))
(enum_constant name: (_) @name) @define.enumerator
(object_creation_expression type: (_) @base (class_body) @define.class)
(method_declaration type: (_) @type name: (_) @name) @define.function
(constructor_declaration name: (_) @name) @define.constructor
(compact_constructor_declaration name: (_) @name) @define.constructor
(field_declaration type: (_) @type declarator: (_ name: (_) @name) @define.member)
(constant_declaration type: (_) @type declarator: (_ name: (_) @name) @define.member)
(type_parameter (type_identifier) @name) @define.type_parameter
(type_parameter (type_identifier) @name (type_bound (_) @base))

; Imports
(import_declaration (scoped_identifier name: (_) @name) @type .) @define.import
(import_declaration (scoped_identifier name: (_) @name) @type (asterisk)) @define.import_all

; Locals
[(block) (constructor_body) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement)
 (switch_block) (switch_rule)] @scope
(lambda_expression) @function
(try_with_resources_statement [(catch_clause) (finally_clause)] @outside)
(local_variable_declaration type: (_) @type declarator: (_ name: (_) @name @bind.after value: (_)? @value))
(enhanced_for_statement type: (_) @type name: (_) @name @bind.block value: (_) @outside @iterated)
(resource type: (_) @type name: (_) @name value: (_) @value) @bind.after
(catch_formal_parameter (catch_type . (_) @type) name: (_) @name) @bind.after
(instanceof_expression right: (_) @type name: (_) @name) @bind.after
(type_pattern (_) @type (identifier) @name) @bind.after
(record_pattern_component (_) @type (identifier) @name) @bind.after
(formal_parameter type: (_) @type name: (identifier) @name) @bind.argument
(spread_parameter (_unannotated_type) @type (variable_declarator name: (_) @name @variadic @element)) @bind.argument
(inferred_parameters (identifier) @name @bind.argument)
(lambda_expression parameters: (identifier) @name @input @bind.argument)

; What a syntax error leaves of a definition
(ERROR "class" . (identifier) @name @define.class)
(ERROR "interface" . (identifier) @name @define.interface)
