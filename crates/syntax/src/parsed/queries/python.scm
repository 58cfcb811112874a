; Tokens
(identifier) @identifier
(comment) @comment
(string) @string
(interpolation) @code
(format_specifier) @string
(format_expression) @code
[(integer) (float)] @number
[(true) (false) (none)] @keyword
(keyword_argument name: (identifier) @field) @named

; Expressions
(attribute attribute: (identifier) @member)
(dotted_name (identifier) (identifier) @member)
(call arguments: (_) @arguments)
[(type) (generic_type) (parenthesized_expression) (dotted_name)] @through
(assignment left: (attribute) @written)
(augmented_assignment left: (_) @written)

; Types
(type) @annotation
(call function: (_) @_cast arguments: (_ . (_) @annotation) (#match? @_cast "^(\\w+[.])?cast$"))
(generic_type (type_parameter) @type_arguments)
[(list) (set) (list_comprehension) (set_comprehension) (generator_expression)] @list
[(tuple) (expression_list) (pattern_list) (tuple_pattern) (list_pattern)] @tuple
(subscript) @index
(subscript (slice) @aside) @union
[(union_type) (boolean_operator)] @union
(conditional_expression . (_) . (_) @aside) @union
(binary_operator) @operator
[(comparison_operator) (not_operator)] @boolean
(await) @unwrap
(lambda_parameters) @inputs
(lambda body: (_) @returned)
(return_statement (_) @returned)

; Definitions
(function_definition name: (_) @name return_type: (_)? @type) @define.function @bind.function
(class_definition name: (_) @name) @define.class @bind.function
(class_definition name: (_) @name superclasses: (_ [(identifier) (attribute)] @base))
(class_definition name: (_) @name superclasses: (_ (subscript) @base @annotation))
(decorated_definition
  (decorator [(identifier) (attribute)] @_decorator) definition: (_ name: (_) @getter)
  (#match? @_decorator "property$|[.]setter$"))
(assignment left: (identifier) @name right: (lambda)) @define.function @bind.function
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @define.typedef
(assignment
  left: (attribute object: (identifier) @_self attribute: (_) @name) type: (_)? @type right: (_)? @value
  (#eq? @_self "self")) @define.attribute

; Imports
(import_statement name: (dotted_name) @module)
(import_statement name: (aliased_import name: (_) @module alias: (_) @name) @define.import_module)
(import_statement name: (dotted_name . (identifier) @name @module) @define.import_module)
(import_from_statement module_name: (_) @module)
(import_from_statement module_name: (_) @module name: (dotted_name (identifier) @name) @define.import)
(import_from_statement module_name: (_) @module name: (aliased_import name: (_) @type alias: (_) @name) @define.import)

; Locals
(lambda) @function
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope
(list_comprehension body: (_) . (for_in_clause right: (_) @outside))
(set_comprehension body: (_) . (for_in_clause right: (_) @outside))
(dictionary_comprehension body: (_) . (for_in_clause right: (_) @outside))
(generator_expression body: (_) . (for_in_clause right: (_) @outside))
(for_in_clause left: (_) @name @bind.block right: (_) @iterated)
(assignment left: [(identifier) (pattern_list) (tuple_pattern) (list_pattern)] @name type: (_)? @type right: (_)? @value) @bind.function
(for_statement left: (_) @name @bind.function right: (_) @iterated)
(named_expression name: (_) @name value: (_) @value) @bind.function
(as_pattern . (_) @value alias: (_) @name @bind.function)
(as_pattern (case_pattern) (identifier) @name @bind.function)
(case_pattern (dotted_name . (identifier) @name @bind.function .))
(keyword_pattern (dotted_name . (identifier) @name @bind.function .))
(keyword_pattern . (identifier) @key)
(splat_pattern (identifier) @name @bind.function)
(global_statement (identifier) @name @bind.top)
(nonlocal_statement (identifier) @name @bind.outer)
(parameters [(identifier) (list_splat_pattern) (dictionary_splat_pattern)] @name @bind.argument)
(lambda_parameters [(identifier) (list_splat_pattern) (dictionary_splat_pattern)] @name @bind.argument)
(typed_parameter . (_) @name type: (_) @type) @bind.argument
(default_parameter name: (_) @name value: (_) @outside) @bind.argument
(typed_default_parameter name: (_) @name type: (_) @type value: (_) @outside) @bind.argument
(parameters . [(identifier) @receiver (typed_parameter . (identifier) @receiver)] (#any-of? @receiver "self" "cls"))
(typed_parameter . (list_splat_pattern) @variadic @element)
(call function: (identifier) @_test arguments: (_ . (identifier) @name . (_) @type) (#eq? @_test "isinstance")) @bind.narrowed
(call function: (identifier) @_test arguments: (_ (tuple) @union) (#eq? @_test "isinstance"))
[(if_statement) (elif_clause) (conditional_expression)] @branch
[(pattern_list) (tuple_pattern) (list_pattern) (list_splat_pattern) (dictionary_splat_pattern)] @pattern
(as_pattern alias: (_) @pattern)
(as_pattern alias: (_ [(tuple) (list)] @pattern))

; What a syntax error leaves of a definition
(ERROR "def" . (identifier) @name @define.function)
(ERROR "class" . (identifier) @name @define.class)
