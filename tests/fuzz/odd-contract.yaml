# Sound, but with limits and forms that no built-in field has.
version: 1
tools:
  odd_read:
    access: read
    paths: ["/odd/{short}/{kind}/{number}"]
    fields:
      short: {required: true, rule: segment, max: 3, example: abc}
      kind: {type: enum, values: ["1", a, A, ax], default: a}
      number: {type: integer, min: 0, max: 1, default: 0}
      one: {max: 1}
      long: {min: 300, max: 301}
      named: {form: name}
      named_ref: {form: name, rule: ref}
      sha_path: {form: sha, rule: path}
      day: {form: date-time, max: 20}
      milestone: {form: milestone, example: none}
      filter: {rule: milestone_filter, min: 2, max: 2, example: "12"}
      long_label: {rule: label, min: 90}
      short_path: {rule: path, min: 4, max: 6, example: a/b/c}
      page: {type: integer, rule: page, min: 0, max: 2}
      limit: {type: integer, rule: limit, min: 5, max: 7}
      single: {type: names, max: 1}
      many: {type: names, min: 6, max: 7}
      none: {type: names, min: 0, example: []}
  odd_write:
    access: write
    method: PUT
    paths: [/odd]
    fields:
      short: {required: true, max: 2, encoding: base64}
      huge: {type: integer, bits: 64, min: 18446744073709551000, max: 18446744073709551615}
      anything: {type: any}
      inputs: {type: any, rule: inputs}
      headers: {type: headers}
      nullable: {type: enum, values: [x], sends_null: true}
      outer:
        type: object
        fields:
          ref: {rule: new_branch, max: 8, example: main}
          count: {type: integer, min: 10, max: 11, required: true}
          inner: {type: object, fields: {deep: {max: 4}, flag: {type: boolean}}}
  create_pr_review:
    fields:
      comments: {min: 2, max: 3, fields: {body: {max: 12}}}
