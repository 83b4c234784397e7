summary: Pass allowlist to EmailValidator
reason: Django 4.1 removed the argument's old name, `whitelist`.
rules:
  - argument: whitelist
    of: [django.core.validators.EmailValidator]
    to: allowlist
examples:
  - log: |
      TypeError: EmailValidator.__init__() got an unexpected keyword argument 'whitelist'
    before: |
      from django.core.validators import EmailValidator

      print(EmailValidator(whitelist=["intranet"])("ada@intranet"))
    after: |
      from django.core.validators import EmailValidator

      print(EmailValidator(allowlist=["intranet"])("ada@intranet"))
