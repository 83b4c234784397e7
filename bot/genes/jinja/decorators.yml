summary: Use Jinja's pass_context decorators
reason: Jinja 3.1 removed the decorators that they replace.
rules:
  - rename:
      jinja2.contextfilter: jinja2.pass_context
      jinja2.contextfunction: jinja2.pass_context
      jinja2.environmentfilter: jinja2.pass_environment
      jinja2.environmentfunction: jinja2.pass_environment
      jinja2.evalcontextfilter: jinja2.pass_eval_context
      jinja2.evalcontextfunction: jinja2.pass_eval_context
      jinja2.filters.contextfilter: jinja2.pass_context
      jinja2.filters.environmentfilter: jinja2.pass_environment
      jinja2.filters.evalcontextfilter: jinja2.pass_eval_context
      jinja2.utils.contextfunction: jinja2.pass_context
      jinja2.utils.environmentfunction: jinja2.pass_environment
      jinja2.utils.evalcontextfunction: jinja2.pass_eval_context
examples:
  - log: |
      ImportError: cannot import name 'contextfunction' from 'jinja2'
    before: |
      from jinja2 import Template, contextfunction


      @contextfunction
      def greet(context):
          return context["name"]


      print(Template("{{ greet() }}").render(greet=greet, name="Ada"))
    after: |
      from jinja2 import Template, pass_context


      @pass_context
      def greet(context):
          return context["name"]


      print(Template("{{ greet() }}").render(greet=greet, name="Ada"))
