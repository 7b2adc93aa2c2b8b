using System;

namespace Picket.Components
{
    /// <summary>
    /// The base of doors and lamps, which are part of the level. If the manager's files have a level, the component
    /// stands for the door or the lamp there that has its object's name. Otherwise adding or moving one rebuilds the
    /// level.
    /// </summary>
    public abstract class PicketFixture : PicketPart
    {
        [NonSerialized] string key;

        internal override Stage Order => Stage.Level;
        // Id holds its index in the level, plus one.
        internal int Index => (int)Id - 1;
        internal string NameInLevel => Manager.HasFileLevel ? name : key ?? (key = FreeKey());

        // A key is kept while objects come and go, so a later fixture may find its own taken.
        string FreeKey()
        {
            string free = Key;
            while (Enabled.Exists(other => other is PicketFixture fixture && fixture.key == free)) free += "+";
            return free;
        }

        // Adds it to a level, and gives a text that changes when the level would.
        internal abstract string AddTo(LevelDef level);
    }
}
