version: v2
lint:
  use:
    - STANDARD
  # Google's AIPs return the resource itself, which these two rules forbid.
  except:
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_RESPONSE_STANDARD_NAME
breaking:
  # The strictest set: it also protects JSON names and generated code.
  use:
    - FILE
