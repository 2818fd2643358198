apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: lamps.example.org}
spec:
  group: example.org
  scope: Namespaced
  names: {kind: Lamp, listKind: LampList, plural: lamps, singular: lamp, shortNames: [lp], categories: [all]}
  conversion: {strategy: None}
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns: [{name: Colour, type: string, jsonPath: .spec.colour}]
      selectableFields: [{jsonPath: .spec.colour}]
      subresources: {status: {}, scale: {specReplicasPath: .spec.bulbs, statusReplicasPath: .status.bulbs}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [colour]
              x-kubernetes-validations: [{rule: "self.bulbs < 100", message: too many bulbs, reason: FieldValueInvalid}]
              properties:
                colour: {type: string, pattern: "^[a-z]+$", default: white}
                bulbs: {type: integer, minimum: 1, default: 1}
                size: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                notes: {type: object, additionalProperties: {type: string}, x-kubernetes-map-type: atomic}
                plugs:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items: {type: object, required: [name], properties: {name: {type: string}}}
    - name: v1beta1
      served: false
      storage: false
      deprecated: true
      deprecationWarning: use v1
      schema: {openAPIV3Schema: {type: object}}
---
apiVersion: example.com/v1
kind: Gate
metadata: {name: front}
spec:
  class: steel
  min: 1
  max: 5
  ratio: 0.5
  mode: Timed
  timeout: 30s
  opens: "2030-01-01T08:00:00Z"
  closes: "2030-01-01T18:00:00Z"
  address: 192.0.2.1
  network: 192.0.2.0/24
  callback: https://example.com/opened
  memory: 1Gi
  namespace: shop
  zones: [a, b]
  key-holders: [{name: ada, level: 2}, {name: bob, level: 1}]
  tags: {owner: shop}
