; Tokens
[(identifier) (implicit_parameter)] @identifier
"this" @this
"base" @super
(comment) @comment
[(string_literal) (verbatim_string_literal) (raw_string_literal) (character_literal) (interpolated_string_expression)] @string
(interpolation) @code
(interpolation_format_clause) @string
[(integer_literal) (real_literal)] @number
[(predefined_type) (boolean_literal) (null_literal) (modifier) (implicit_type) (discard)] @keyword
(argument name: (_) @field @aside) @named
(_ type: [(identifier) (generic_name)] @tag)
(_ returns: [(identifier) (generic_name)] @tag)
(base_list [(identifier) (generic_name)] @tag)
(type_argument_list [(identifier) (generic_name)] @tag)
(explicit_interface_specifier [(identifier) (generic_name)] @tag)
(as_expression right: [(identifier) (generic_name)] @tag)
(is_expression right: [(identifier) (generic_name)] @tag)
(attribute name: (identifier) @tag @expects)
(attribute_argument name: (_) @field)
(member_binding_expression) @member
(initializer_expression (assignment_expression left: (identifier) @field))
(with_initializer . (identifier) @key)
(subpattern . (identifier) @field ":")

; Expressions
(member_access_expression name: (_) @member)
(qualified_name name: (_) @scoped)
(argument_list) @arguments
[(generic_name) (nullable_type) (parenthesized_expression) (cast_expression) (object_creation_expression) (argument)] @through
(assignment_expression left: (_) @written)
(postfix_unary_expression (_) @written ["++" "--"])
(prefix_unary_expression ["++" "--"] (_) @written)

; Types
(type_argument_list) @type_arguments
[(array_type) (implicit_array_creation_expression)] @list
[(array_creation_expression) (ref_type) (checked_expression)] @through
[(tuple_type) (tuple_expression)] @tuple
(tuple_element) @through
(element_access_expression) @index
(conditional_expression condition: (_) @aside) @union
[(binary_expression) (prefix_unary_expression) (postfix_unary_expression)] @operator
(binary_expression operator: ["==" "!=" "<" ">" "<=" ">=" "&&" "||"]) @boolean
(binary_expression operator: "??") @union
[(is_expression) (is_pattern_expression)] @boolean
(as_expression) @last
(declaration_expression) @declared
(declaration_expression type: (_) @expects)
(default_expression) @through
(await_expression) @unwrap
(assignment_expression left: (_) @expects) @through
(variable_declaration type: (_) @expects)
(object_creation_expression type: (_) @expects)
(object_creation_expression !arguments initializer: (_) @constructs)
(recursive_pattern type: (_) @expects)
(parameter_list) @inputs
(parameter type: (_) @expects) @declared
(lambda_expression body: (expression) @returned)
(method_declaration returns: (_) @result)
(delegate_declaration type: (_) @result)
(return_statement (_) @returned)
(arrow_expression_clause (_) @returned)

; Definitions
(namespace_declaration name: (_) @name) @define.namespace
(file_scoped_namespace_declaration name: (_) @name) @define.package
(qualified_name) @pattern
(class_declaration name: (_) @name) @define.class
(record_declaration name: (_) @name) @define.class
(struct_declaration name: (_) @name) @define.struct
(interface_declaration name: (_) @name) @define.interface
(class_declaration name: (_) @name (base_list (_) @base))
(record_declaration name: (_) @name (base_list (_) @base))
(struct_declaration name: (_) @name (base_list (_) @base))
(interface_declaration name: (_) @name (base_list (_) @base))
(primary_constructor_base_type) @through
(enum_declaration name: (_) @name) @define.enum
(enum_member_declaration name: (_) @name) @define.enumerator
(delegate_declaration name: (_) @name) @define.typedef @function @type
(method_declaration returns: (_) @type name: (_) @name) @define.function
(local_function_statement type: (_) @type name: (_) @name) @define.function @bind.block
(constructor_declaration name: (_) @name) @define.constructor
(destructor_declaration name: (_) @name) @define.constructor
(operator_declaration operator: _ @name @free) @define.function
(property_declaration type: (_) @type name: (_) @name) @define.member
(event_declaration type: (_) @type name: (_) @name) @define.member
(type_parameter name: (_) @name) @define.type_parameter
(_ (modifier) @_partial name: (identifier) @partial (#eq? @_partial "partial"))
(_ (modifier) @_static name: (identifier) @static (#eq? @_static "static"))
(field_declaration (modifier) @_static (_ (variable_declarator name: (_) @static)) (#any-of? @_static "static" "const"))
(method_declaration name: (_) @extends parameters: (_ . (parameter (modifier) @_this)) (#eq? @_this "this"))
(_ (explicit_interface_specifier) name: (identifier) @hidden)

; Imports
(using_directive !name [(identifier) @name (qualified_name name: (identifier) @name)] @type) @define.import_all
(using_directive name: (_) @name (_) @type) @define.typedef

; Locals
[(block) (for_statement) (foreach_statement) (using_statement) (fixed_statement) (catch_clause) (switch_body)
 (switch_expression_arm) (query_expression) (arrow_expression_clause)] @scope
[(lambda_expression) (anonymous_method_expression) (accessor_declaration) (indexer_declaration)
 (conversion_operator_declaration)] @function
(variable_declaration type: (_) @type (variable_declarator name: (_) @name) @bind.block)
(variable_declarator name: (_) @name "=" (_) @value)
(tuple_pattern name: (_) @name @bind.block)
(foreach_statement type: (_) @type left: (identifier) @name @bind.block)
(foreach_statement right: (_) @outside)
(foreach_statement left: (identifier) @name right: (_) @iterated)
(catch_declaration type: (_) @type name: (_) @name) @bind.block
(declaration_expression type: (_) @type name: (_) @name) @bind.after
(declaration_pattern type: (_) @type name: (_) @name) @bind.after
(recursive_pattern name: (_) @name) @bind.after
(var_pattern name: (_) @name) @bind.after
(parenthesized_variable_designation name: (_) @name @bind.after)
(from_clause name: (_) @name (_) @iterated .) @bind.after
(let_clause . (identifier) @name) @bind.after
(join_clause (identifier) @name @bind.after . "in")
(join_into_clause (identifier) @name) @bind.after
(parameter type: (_)? @type name: (_) @name) @bind.argument
(parameter name: (_) @optional "=")
(parameter_list type: (_) @type . name: (_) @name @variadic @bind.argument)
(implicit_parameter) @name @input @bind.argument

; What a syntax error leaves of a definition
(ERROR "class" . (identifier) @name @define.class)
(ERROR "interface" . (identifier) @name @define.interface)
