"""The CEL rules of CRDs (x-kubernetes-validations), evaluated by cel-cpp."""
