; What JavaScript and TypeScript share.

; Tokens
(identifier) @identifier
[(shorthand_property_identifier) (shorthand_property_identifier_pattern)] @shorthand
[(property_identifier) (private_property_identifier)] @key
(statement_identifier) @free
(this) @this
[(comment) (html_comment) (hash_bang_line)] @comment
[(string) (template_string) (regex)] @string
(template_substitution) @code
(number) @number
[(true) (false) (null) (undefined)] @keyword
(super) @super
(pair key: (property_identifier) @field @expects)
(pair_pattern key: (property_identifier) @field @expects)
(object (method_definition name: (property_identifier) @field) @element)
(pair value: [(arrow_function) (function_expression)]) @element

; Expressions
(member_expression property: (_) @member)
(member_expression property: (private_property_identifier) @private)
(private_property_identifier) @hidden
(arguments) @arguments
[(parenthesized_expression) (new_expression)] @through
(assignment_expression left: (_) @written)
(augmented_assignment_expression left: (_) @written)
(update_expression argument: (_) @written)

; Types
(array) @list
(array_pattern) @tuple
(subscript_expression) @index
(await_expression) @unwrap
(ternary_expression condition: (_) @aside) @union
(binary_expression operator: ["||" "??"]) @union
(binary_expression operator: "&&") @last
(assignment_expression left: (_) @expects) @last
(formal_parameters) @inputs
(arrow_function body: (expression) @returned)
(return_statement (_) @returned)
(method_definition ["get" "set"] name: (_) @getter)
(variable_declarator name: (identifier) @name value: (arrow_function body: (expression) @type))

; Locals
[(statement_block) (for_statement) (for_in_statement) (catch_clause) (switch_body)] @scope
[(arrow_function) (function_expression) (generator_function)] @function
(lexical_declaration (variable_declarator name: (_) @name value: (_)? @value) @bind.block)
(variable_declaration (variable_declarator name: (_) @name value: (_)? @value) @bind.function)
(for_in_statement kind: ["let" "const"] left: (_) @name @bind.block)
(for_in_statement kind: "var" left: (_) @name @bind.function)
(for_in_statement right: (_) @outside)
(for_in_statement kind: _ left: (_) @name "of" right: (_) @iterated)
(binary_expression left: (identifier) @name "instanceof" right: (_) @type) @bind.narrowed
[(if_statement) (ternary_expression)] @branch
(catch_clause parameter: (_) @name @bind.block)
(arrow_function parameter: (_) @name @input @bind.argument)
[(object_pattern) (array_pattern) (pair_pattern) (rest_pattern) (assignment_pattern) (object_assignment_pattern)] @pattern
(pair_pattern key: (_) @use)
(assignment_pattern right: (_) @use)
(object_assignment_pattern right: (_) @use)

; Definitions
(function_declaration name: (_) @name) @define.function @bind.block
(generator_function_declaration name: (_) @name) @define.function @bind.block
(function_expression name: (_) @name) @define.function @bind.inner
(generator_function name: (_) @name) @define.function @bind.inner
(class_declaration name: (_) @name) @define.class @bind.block
(class name: (_) @name) @define.class
(class !name) @define.class
(object) @define.struct
(method_definition name: [(property_identifier) (private_property_identifier)] @name) @define.function
(variable_declarator
  name: (identifier) @name value: [(arrow_function) (function_expression) (generator_function)]) @define.function
(variable_declarator name: (identifier) @name value: (class !name)) @define.class
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression) (generator_function)]) @define.function
(assignment_expression
  left: (member_expression
    object: (member_expression object: (identifier) @qualifier property: (_) @_prototype)
    property: (_) @name)
  (#eq? @_prototype "prototype")) @define.member
(assignment_expression
  left: (member_expression property: (_) @name)
  right: [(arrow_function) (function_expression) (generator_function)]) @define.function

; Imports
(import_statement source: (_) @module @path)
(export_statement source: (_) @module @path)
(call_expression function: (import) arguments: (_ . (string) @module @path))
(call_expression function: (identifier) @_require arguments: (_ . (string) @module @path) (#eq? @_require "require"))
(program (_ (variable_declarator
  name: (identifier) @name
  value: (call_expression function: (_) @_require arguments: (_ . (string) @module))) @define.import_module)
  (#eq? @_require "require"))
(program (_ (variable_declarator
  name: (object_pattern (shorthand_property_identifier_pattern) @name @define.import)
  value: (call_expression function: (_) @_require arguments: (_ . (string) @module))))
  (#eq? @_require "require"))
(import_statement (import_clause (identifier) @name @default @define.import) source: (_) @module)
(import_statement (import_clause (namespace_import (identifier) @name) @define.import_module) source: (_) @module)
(import_statement (_ (named_imports (import_specifier name: (identifier) @name !alias) @define.import)) source: (_) @module)
(import_statement (_ (named_imports (import_specifier name: (_) @type alias: (_) @name) @define.import)) source: (_) @module)
(export_statement (export_clause (export_specifier name: (identifier) @name !alias) @define.import) source: (_) @module)
(export_statement (export_clause (export_specifier name: (_) @type alias: (_) @name) @define.import) source: (_) @module)

(export_statement (namespace_export (identifier) @name) @define.import_module source: (_) @module)
(export_statement "default" (_ name: (_) @default))
(export_statement "default" value: (identifier) @name @default @define.extension)

; What a syntax error leaves of a definition
(ERROR "function" . (identifier) @name @define.function)
(ERROR "class" . (identifier) @name @define.class)
