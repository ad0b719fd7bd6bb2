function label(): string {
  return "price";
}

export const heading = () => label();
