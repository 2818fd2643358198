# The definition of the Gate among the seeds. It is installed as it is, and has a CEL rule of each common sort.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gates.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Gate, plural: gates}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-validations: [{rule: "self.metadata.name.size() <= 20"}]
          properties:
            spec:
              type: object
              x-kubernetes-validations:
                - {rule: "self.min <= self.max", fieldPath: .min, message: must be at most max}
                - {rule: "(self.mode == 'Timed') == has(self.timeout)", message: only a timed gate has a timeout}
                - rule: "!has(self.opens) || !has(self.closes) || self.opens < self.closes"
                - rule: "self.?__namespace__.orValue('shop') != 'default'"
                - rule: "!has(self.key__dash__holders) || self.key__dash__holders.exists_one(it, it.level == 2)"
                - rule: "!has(self.address) || !has(self.network) || !isIP(self.address) || !isCIDR(self.network) || cidr(self.network).containsIP(self.address)"
                - {rule: "!has(oldSelf.class) || has(self.class)", message: class cannot be removed}
              properties:
                class:
                  type: string
                  maxLength: 100
                  x-kubernetes-validations: [{rule: self == oldSelf, message: is immutable}, {rule: self.lowerAscii() == self}]
                min: {type: integer, default: 0}
                max:
                  type: integer
                  x-kubernetes-validations:
                    - {rule: "oldSelf.hasValue() ? self >= oldSelf.value() : self <= 100", optionalOldSelf: true}
                ratio: {type: number, x-kubernetes-validations: [{rule: "self * 2.0 <= 2.0"}]}
                mode: {type: string, enum: [Timed, Manual], default: Manual}
                timeout: {type: string, format: duration, x-kubernetes-validations: [{rule: "self <= duration('1m')"}]}
                opens: {type: string, format: date-time}
                closes: {type: string, format: date-time}
                address: {type: string, maxLength: 100, x-kubernetes-validations: [{rule: "isIP(self) && ip(self).family() == 4"}]}
                network: {type: string, maxLength: 100, x-kubernetes-validations: [{rule: isCIDR(self)}]}
                callback: {type: string, maxLength: 100, x-kubernetes-validations: [{rule: "isURL(self) && url(self).getScheme() == 'https'"}]}
                memory:
                  type: string
                  maxLength: 100
                  x-kubernetes-validations: [{rule: "isQuantity(self) && quantity(self).isLessThan(quantity('2Gi'))"}]
                namespace: {type: string, maxLength: 100}
                zones:
                  type: array
                  maxItems: 10
                  x-kubernetes-list-type: set
                  items: {type: string, maxLength: 100}
                  x-kubernetes-validations: [{rule: self == oldSelf}, {rule: "sets.contains(['a', 'b', 'c'], self)"}]
                key-holders:
                  type: array
                  maxItems: 10
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string, maxLength: 100, x-kubernetes-validations: [{rule: "self.matches('^[a-z]+$')"}]}
                      level: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}
                tags:
                  type: object
                  maxProperties: 10
                  additionalProperties: {type: string, maxLength: 100}
                  x-kubernetes-validations: [{rule: "self.all(key, !key.contains('/') && self[key] != '')"}]
