; Tokens
(identifier) @identifier
[(constant) (global_variable)] @free
[(instance_variable) (class_variable)] @own
[(simple_symbol) (hash_key_symbol)] @key
(pair key: (hash_key_symbol) @identifier !value)
(self) @this
[(comment) (uninterpreted)] @comment
[(string) (character) (regex) (subshell) (heredoc_beginning) (heredoc_body) (string_array) (symbol_array)
 (delimited_symbol)] @string
(interpolation) @code
[(integer) (float)] @number
[(true) (false) (nil) (super)] @keyword
(call !receiver method: (identifier) @free)

; Expressions
(call receiver: (_) method: [(identifier) (constant)] @member)
(scope_resolution scope: (_) name: (_) @scoped)
(call arguments: (_) @arguments)
[(scope_resolution) (superclass)] @through
(assignment left: (_) @written)
(operator_assignment left: (_) @written)

; Definitions
(class name: [(constant) @name (scope_resolution scope: (_)? @qualifier name: (_) @name)] superclass: (_)? @base) @define.class
(class name: (constant) @name body: (_ (call !receiver method: (_) @_mixin arguments: (_ (_) @base)))
  (#any-of? @_mixin "include" "prepend" "extend"))
(module name: [(constant) @name (scope_resolution scope: (_)? @qualifier name: (_) @name)]) @define.namespace
(method name: (_) @name) @define.function @isolated
(singleton_method name: (_) @name) @define.function @isolated
(setter) @pattern
(method name: (operator) @free)
(singleton_method name: (operator) @free)
(alias name: [(identifier) (simple_symbol)] @name @define.function)
(call !receiver method: (_) @_define arguments: (_ . (simple_symbol) @name @define.function)
  (#any-of? @_define "alias_method" "define_method"))
(call !receiver method: (_) @_attribute arguments: (_ (simple_symbol) @name @define.member)
  (#any-of? @_attribute "attr" "attr_reader" "attr_writer" "attr_accessor"))
(assignment left: (constant) @name) @define.variable
(assignment left: [(instance_variable) (class_variable)] @name) @define.attribute
(operator_assignment left: [(instance_variable) (class_variable)] @name) @define.attribute
(assignment left: (global_variable) @name) @bind.global

; Imports
(call !receiver method: (_) @_require arguments: (_ . (string . (string_content) .) @module @path)
  (#any-of? @_require "require" "require_relative" "load"))

; Locals
[(block) (do_block) (lambda)] @function
(assignment left: [(identifier) (left_assignment_list)] @name) @bind.assigned
(assignment left: (identifier) @name right: (call receiver: (_) @value method: (_) @_new) (#eq? @_new "new"))
(operator_assignment left: (identifier) @name) @bind.assigned
(for pattern: (_) @name @bind.assigned)
(exception_variable (identifier) @name @bind.assigned)
(in_clause pattern: (_) @name @bind.assigned)
(match_pattern pattern: (_) @name @bind.assigned)
(test_pattern pattern: (_) @name @bind.assigned)
(keyword_pattern key: (hash_key_symbol) @name @bind.assigned !value)
(keyword_pattern key: (_) @use value: (_))
(method_parameters (_) @name @bind.argument)
(block_parameters (_) @name @bind.argument)
(lambda_parameters (_) @name @bind.argument)
[(left_assignment_list) (destructured_left_assignment) (rest_assignment) (destructured_parameter) (splat_parameter)
 (hash_splat_parameter) (block_parameter) (optional_parameter) (keyword_parameter) (array_pattern) (find_pattern)
 (hash_pattern) (keyword_pattern) (as_pattern)] @pattern
(optional_parameter value: (_) @use)
(keyword_parameter value: (_) @use)
[(constant) (instance_variable) (class_variable) (simple_symbol)] @use

; What a syntax error leaves of a definition
(ERROR "def" . (identifier) @name @define.function)
(ERROR "class" . (constant) @name @define.class)
