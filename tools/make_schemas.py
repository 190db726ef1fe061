"""Print src/stage/schemas.usda: the types, properties and fallbacks of the standard schemas, as OpenUSD has them.

usage: tools/conda-run openusd python tools/make_schemas.py > src/stage/schemas.usda

Each schema lists only what its base type and its built-in API schemas do not already give.
"""

from pxr import Plug, Sdf, Tf, Usd

REGISTRY = Usd.SchemaRegistry()
Property = tuple[str, bool, object]  # type name, uniform, fallback


def definitions(name: str) -> list[Usd.PrimDefinition]:
    """A schema's own definition. An abstract type has none, and is what its concrete descendants share."""
    own = REGISTRY.FindConcretePrimDefinition(name) or REGISTRY.FindAppliedAPIPrimDefinition(name)
    schema_type = REGISTRY.GetTypeFromSchemaTypeName(name)
    if own or name == "Typed" or not REGISTRY.IsTyped(schema_type):
        return [own] if own else []
    below = sorted(REGISTRY.GetSchemaTypeName(t) for t in Plug.Registry.GetAllDerivedTypes(schema_type))
    return [found for other in below if (found := REGISTRY.FindConcretePrimDefinition(other))]


def read(source: Usd.PrimDefinition, name: str) -> Property:
    attribute = source.GetAttributeDefinition(name)
    if not attribute:
        return ("rel", False, None)
    uniform = attribute.GetVariability() == Sdf.VariabilityUniform
    return (str(attribute.GetTypeName()), uniform, attribute.GetFallbackValue())


def properties(schema: str) -> dict[str, Property]:
    name, _, instance = schema.partition(":")
    sources = definitions(name)
    found: dict[str, Property] = {}
    for key in sources[0].GetPropertyNames() if sources else []:
        if all(key in source.GetPropertyNames() for source in sources):
            values = [read(source, key) for source in sources]
            found[key.replace("__INSTANCE_NAME__", instance) if instance else key] = max(values, key=values.count)
    return found


def declaration(name: str, value: Property) -> str:
    type_name, uniform, fallback = value
    if type_name == "rel":
        return f"rel {name}"
    layer = Sdf.Layer.CreateAnonymous(".usda")
    variability = Sdf.VariabilityUniform if uniform else Sdf.VariabilityVarying
    spec = Sdf.AttributeSpec(Sdf.CreatePrimInLayer(layer, "/P"), name, Sdf.ValueTypeNames.Find(type_name), variability)
    if fallback is not None:
        spec.default = fallback
    return str(layer.ExportToString().split("{\n")[1].splitlines()[0].strip())


def describe(schema_type: Tf.Type) -> list[str]:
    name = REGISTRY.GetSchemaTypeName(schema_type)
    own = definitions(name)
    if not own:
        return []
    typed = REGISTRY.IsTyped(schema_type)
    base = REGISTRY.GetSchemaTypeName(schema_type.baseTypes[0]) if typed else "Typed"
    built_in = [api for api in own[0].GetAppliedAPISchemas() if api.partition(":")[0] != name]
    built_in = [api for api in built_in if all(api in source.GetAppliedAPISchemas() for source in own)]
    given: dict[str, Property] = {}
    for source in reversed([base, *built_in]):
        given |= properties(source)
    metadata = [f"inherits = </{base}>"] if base != "Typed" else []
    if built_in and (REGISTRY.IsConcrete(schema_type) or not typed):
        metadata.append("apiSchemas = [" + ", ".join(f'"{api}"' for api in built_in) + "]")
    kind = (
        "Concrete"
        if REGISTRY.IsConcrete(schema_type)
        else "Abstract"
        if typed
        else "Multiple"
        if REGISTRY.IsMultipleApplyAPISchema(schema_type)
        else "Single"
    )
    head = f'class {kind} "{name}" ' + (f"({'; '.join(metadata)}) {{" if metadata else "{")
    return [head, *("  " + declaration(k, v) for k, v in properties(name).items() if given.get(k) != v), "}"]


def main() -> None:
    print("#usda 1.0\n# The standard schemas. Made by tools/make_schemas.py.")
    for schema_type in sorted(Plug.Registry.GetAllDerivedTypes(Tf.Type.FindByName("UsdSchemaBase")), key=str):
        for line in describe(schema_type):
            print(line)


if __name__ == "__main__":
    main()
