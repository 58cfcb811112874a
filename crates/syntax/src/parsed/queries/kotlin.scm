; Tokens
(identifier) @identifier
(this_expression) @this
[(line_comment) (block_comment) (shebang)] @comment
[(string_literal) (multiline_string_literal) (character_literal)] @string
(interpolation) @code
; The grammar reads `$name` as two pieces of text.
(string_literal (string_content) @_dollar . (string_content) @leading (#eq? @_dollar "$"))
(multiline_string_literal (string_content) @_dollar . (string_content) @leading (#eq? @_dollar "$"))
[(number_literal) (float_literal)] @number
[(label) (reification_modifier)] @keyword
((identifier) @keyword (#any-of? @keyword "true" "false" "null" "break" "continue"))
(user_type (identifier) @free)
(value_argument (identifier) @key . "=")

; Expressions
(navigation_expression (_) (identifier) @member)
(user_type (identifier) (identifier) @scoped)
(qualified_identifier (identifier) (identifier) @scoped)
(value_arguments) @arguments
[(user_type) (nullable_type) (parenthesized_expression) (value_argument) (qualified_identifier)] @through
(assignment left: (_) @written)

; Definitions
(package_header (qualified_identifier) @name) @define.package
(qualified_identifier) @pattern
(class_declaration name: (_) @name) @define.class
(class_declaration "interface" name: (_) @name) @define.interface
(class_declaration name: (_) @name
  (delegation_specifiers (_ [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation . (user_type) @base)])))
(object_declaration name: (_) @name) @define.class
(object_declaration name: (_) @name
  (delegation_specifiers (_ [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation . (user_type) @base)])))
(companion_object name: (_) @name) @define.class
(object_literal (class_body) @define.class)
(enum_entry (identifier) @name) @define.enumerator
(type_alias type: (_) @name (type) @type) @define.typedef
(function_declaration name: (_) @name) @define.function
(function_declaration name: (_) @name (function_value_parameters) (type) @type)
(source_file (function_declaration (user_type) @qualifier . name: (_) @name))
(source_file (property_declaration (user_type) @qualifier . (variable_declaration (identifier) @name)))
(type_parameter (identifier) @name) @define.type_parameter

; Imports
(import (qualified_identifier (identifier) @name .) @type .) @define.import
(import (qualified_identifier (identifier) @name .) @type "*") @define.import_all
(import (qualified_identifier) @type (identifier) @name) @define.import

; Locals
[(block) (for_statement) (when_expression) (catch_block)] @scope
[(lambda_literal) (anonymous_function) (secondary_constructor) (getter) (setter) (function_type)] @function
(property_declaration (variable_declaration (identifier) @name)) @bind.after
(property_declaration (variable_declaration (identifier) @name) "=" (_) @value)
(property_declaration (multi_variable_declaration (variable_declaration (identifier) @name))) @bind.after
(variable_declaration (identifier) @name (type) @type)
(when_subject (variable_declaration (identifier) @name)) @bind.after
(for_statement (variable_declaration (identifier) @name @bind.block))
(for_statement (multi_variable_declaration (variable_declaration (identifier) @name @bind.block)))
(for_statement "in" . (_) @outside)
(catch_block (identifier) @name @bind.block (type) @type)
(lambda_parameters (variable_declaration (identifier) @name) @bind.argument)
(lambda_parameters (multi_variable_declaration (variable_declaration (identifier) @name) @bind.argument))
(parameter (identifier) @name (type) @type) @bind.argument
(function_value_parameters (parameter (identifier) @optional) . "=")
(function_value_parameters (parameter_modifiers) @_modifiers . (parameter (identifier) @variadic) (#match? @_modifiers "vararg"))
(class_parameter (identifier) @name . (type) @type) @bind.argument
(setter (identifier) @name @bind.argument)

; What a syntax error leaves of a definition
(ERROR "fun" . (identifier) @name @define.function)
(ERROR "class" . (identifier) @name @define.class)
