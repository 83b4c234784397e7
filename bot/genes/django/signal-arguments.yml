summary: Stop passing providing_args to Signal
reason: Django 4.0 removed the argument, which was only documentation.
rules:
  - argument: providing_args
    of: [django.dispatch.Signal, django.dispatch.dispatcher.Signal, django.db.models.signals.ModelSignal]
    to: ""
examples:
  - log: |
      TypeError: Signal.__init__() got an unexpected keyword argument 'providing_args'
    before: |
      from django.dispatch import Signal

      paid = Signal(providing_args=["order"])
      print(paid.send(None, order=1))
    after: |
      from django.dispatch import Signal

      paid = Signal()
      print(paid.send(None, order=1))
