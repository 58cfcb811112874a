; Tokens
(name) @free
(variable_name (name) @identifier)
((variable_name) @this (#eq? @this "$this"))
(relative_scope) @keyword
((relative_scope) @this (#any-of? @this "self" "static"))
(comment) @comment
[(string) (encapsed_string) (heredoc) (nowdoc) (shell_command_expression)] @string
[(integer) (float)] @number
[(boolean) (null) (php_tag) (primitive_type) (cast_type) (var_modifier)] @keyword
(argument name: (_) @key)
(qualified_name . (name) @global)
(function_call_expression function: (name) @global)

; Expressions
(member_access_expression name: (name) @member)
(nullsafe_member_access_expression name: (name) @member)
(member_call_expression name: (name) @member)
(nullsafe_member_call_expression name: (name) @member)
(scoped_call_expression name: (name) @member)
(scoped_property_access_expression name: (variable_name) @member)
(class_constant_access_expression (_) (name) @member)
(namespace_name (name) (name) @scoped)
(qualified_name (namespace_name) (name) @scoped)
(arguments) @arguments
[(variable_name) (named_type) (optional_type) (qualified_name) (namespace_name) (parenthesized_expression)
 (object_creation_expression)] @through
(assignment_expression left: (_) @written)
(augmented_assignment_expression left: (_) @written)
(update_expression argument: (_) @written)

; Definitions
(namespace_definition name: (_) @name !body) @define.package
(namespace_definition name: (_) @name body: (_)) @define.namespace
(namespace_name) @pattern
(class_declaration name: (_) @name) @define.class
(class_declaration name: (_) @name [(base_clause (_) @base) (class_interface_clause (_) @base)])
(class_declaration name: (_) @name body: (_ (use_declaration [(name) (qualified_name)] @base)))
(anonymous_class body: (_) @define.class)
(interface_declaration name: (_) @name) @define.interface
(interface_declaration name: (_) @name (base_clause (_) @base))
(trait_declaration name: (_) @name) @define.interface
(enum_declaration name: (_) @name) @define.enum
(enum_case name: (_) @name) @define.enumerator
(function_definition name: (_) @name return_type: (_)? @type) @define.function @isolated
(method_declaration name: (_) @name return_type: (_)? @type) @define.function @isolated
(property_declaration type: (_)? @type (property_element name: (_ (name) @name)) @define.member)
(const_element . (name) @name) @bind.block

; Imports
(namespace_use_clause [(name) @name (qualified_name (name) @name)] @type !alias) @define.import
(namespace_use_clause [(name) (qualified_name)] @type alias: (_) @name) @define.import
(require_expression (string) @module @path)
(require_once_expression (string) @module @path)
(include_expression (string) @module @path)
(include_once_expression (string) @module @path)

; Locals
[(anonymous_function) (arrow_function)] @function
(assignment_expression left: (variable_name (name) @name) right: (_) @value) @bind.function
(assignment_expression left: (list_literal) @name) @bind.function
(assignment_expression left: (subscript_expression . (variable_name (name) @name))) @bind.function
(reference_assignment_expression left: (variable_name (name) @name)) @bind.function
(foreach_statement "as" . (_) @name @bind.function)
(catch_clause type: (_ . (_) @type) name: (_ (name) @name @bind.function))
(static_variable_declaration name: (_ (name) @name)) @bind.function
(global_declaration (variable_name (name) @name @bind.top))
(anonymous_function_use_clause (_) @name @bind.outer)
(simple_parameter type: (_)? @type name: (_ (name) @name)) @bind.argument
(variadic_parameter name: (_ (name) @name)) @bind.argument
(property_promotion_parameter type: (_)? @type name: (variable_name (name) @name)) @bind.argument
[(variable_name) (list_literal) (pair) (by_ref)] @pattern

; What a syntax error leaves of a definition
(ERROR "function" . (name) @name @define.function)
(ERROR "class" . (name) @name @define.class)
